/** What holdup keeps of a program's own words: a termination message, the end of a log, or a probe's output. */
import type { REASONS } from "./vocabulary.js";

/** What a decisive line can be classed as. A line that cannot be classed gives `ProgramError`. */
export type OutputClass = Exclude<(typeof REASONS.Program)[number], "ProgramError" | "ProgramWaits">;

/** Servers whose client libraries can be recognised. These words are holdup's own, so a summary may use them. */
export const SERVERS = [
  "PostgreSQL",
  "MySQL",
  "Redis",
  "MongoDB",
  "Kafka",
  "RabbitMQ",
  "Elasticsearch",
  "the Kubernetes API",
] as const;

export interface Output {
  /** The decisive line, redacted and cut short. Where no line is decisive, the last one. */
  readonly line: string;
  /** `failure`: the line reports an error. `wait`: it says that the program waits for something. */
  readonly tone: "failure" | "wait" | "neutral";
  /** Set only where the class is certain. */
  readonly reason?: OutputClass;
  /** The host name or IP address that the program failed to reach, resolve or log in to, or waits for. */
  readonly host?: string;
  /** The port at that host, or for `PortInUse` the port that was taken. */
  readonly port?: number;
  /** For `ConnectionFailed`, where the words say which it was. */
  readonly connection?: "refused" | "timedOut" | "untrusted";
  /** What the program was talking to. */
  readonly server?: (typeof SERVERS)[number];
  /** The TCP ports that the program says it listens on. `loopback` is set where it listens on no other address. */
  readonly listens?: readonly { readonly port: number; readonly loopback?: boolean }[];
}
