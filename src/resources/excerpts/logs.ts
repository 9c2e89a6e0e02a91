/** What the end of a container's log says. The log itself is never kept. */
import { readOutput } from "../../text/output/index.js";
import { identityShape } from "../shared/meta.js";
import { outputSchema } from "../shared/output.js";
import { type Infer, schema } from "../shared/schema.js";

/** A Spring Boot trace with five causes has about 300 lines and 40 KiB. */
export const TAIL = { lines: 1000, characters: 256 * 1024 };

/** What the kubelet writes in place of a log that it has lost, and kubectl in place of one that it could not get. */
const NO_LOG =
  /^(?:unable to retrieve container logs for |failed to try resolving symlinks |Request log error: |Error from server )/;

export const logSchema = schema((kit) =>
  kit.object({
    type: kit.literal("log"),
    ...identityShape(kit),
    pod: kit.name,
    /** Absent for an empty log. */
    output: outputSchema(kit).optional(),
  }),
);
export type LogRecord = Infer<typeof logSchema>;

/** Keeps the end of a text that comes in pieces. */
export class Tail {
  private text = "";

  add(piece: string): void {
    this.text += piece;
    if (this.text.length > 2 * TAIL.characters) this.text = this.text.slice(-TAIL.characters);
  }

  /** A line that was cut is left out, since a secret in it may have lost what marks it. */
  end(): string {
    const lines = this.text.slice(-TAIL.characters).split("\n");
    return lines.slice(Math.max(Number(this.text.length >= TAIL.characters), lines.length - TAIL.lines - 1)).join("\n");
  }
}

/** Undefined where the text only says that there is no log. */
export function logOf(tail: string, namespace: string, name: string, pod: string): LogRecord | undefined {
  return NO_LOG.test(tail) ? undefined : { type: "log", namespace, name, uid: name, pod, output: readOutput(tail) };
}
