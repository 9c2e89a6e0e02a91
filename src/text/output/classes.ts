/** Classes a failure by its words. `wordings/` has the tables, and the first row that matches decides. */
import type { OutputClass } from "../../model/output.js";
import { LOGIN, PERMISSION } from "./wordings/access.js";
import { MACHINE } from "./wordings/machine.js";
import { COMMANDS, SETTINGS } from "./wordings/missing.js";
import { CONNECTIONS, NAMES } from "./wordings/network.js";
import type { Wording } from "./wordings/wording.js";

/** A name that is not resolved comes before a connection that fails, since libraries report it as both. */
const WORDINGS = [...MACHINE, ...LOGIN, ...PERMISSION, ...NAMES, ...CONNECTIONS, ...COMMANDS, ...SETTINGS];

export function wordingOf(cause: string, entry: () => string): Wording | undefined {
  return WORDINGS.find(({ pattern, beside }) => pattern.test(cause) && (beside?.test(entry()) ?? true));
}

/** Whether the failure lies with something that the program talks to. */
export function isRemote(reason: OutputClass | undefined): boolean {
  return reason === "ConnectionFailed" || reason === "NameNotResolved" || reason === "LoginRefused";
}
