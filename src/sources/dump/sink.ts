import type { Role } from "../../text/json-scanner.js";

export type { Role };

export interface LogOwner {
  readonly namespace: string;
  readonly pod: string;
  readonly container: string;
  /** It is of the run before the present one. */
  readonly previous?: boolean;
}

/** Where the JSON and YAML readers put what they find. Lines count from 1. */
export interface Sink {
  /** One entry of a list, which is given before the list has ended. */
  item(value: unknown, line: number): void;
  /** A top-level value. Items that were given one by one are no longer in it. */
  document(value: unknown, line: number): void;
  /** An item or a document that does not parse. */
  unreadable(role: Role, format: "JSON" | "YAML", line: number): void;
  /** The end of a container's log. */
  log(of: LogOwner, tail: string): void;
  /** Something else that was passed over. */
  problem(message: string, line: number): void;
}
