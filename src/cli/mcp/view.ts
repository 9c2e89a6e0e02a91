/** What the tools ask their questions of. A cluster and a file answer just as a daemon does. */
import type { DaemonClient } from "../daemon-client.js";

export interface View extends DaemonClient {
  /** Such as "the cluster at https://10.0.0.1". */
  readonly source: string;
  /** The only ones that it can answer for. Empty for all. */
  readonly namespaces: readonly string[];
  /** Set where all namespaces were wanted and are forbidden. */
  readonly onlyNamespace?: string;
  /** What limits every answer. */
  readonly notes: readonly string[];
  /** What limits its incidents. */
  readonly historyNote?: string;
}

export interface Source {
  /** Waits for a bounded time. It fails, with the cause, where there is no picture to answer from. */
  look(): Promise<View>;
  close?(): void;
}
