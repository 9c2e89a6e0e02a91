/** Says of one entry what part it plays, and which of its lines tells the most. */
import { causesOf } from "./causes.js";
import { wordingOf } from "./classes.js";
import { type Entry, EXCEPTION, FRAME } from "./entries.js";
import type { Level } from "./line.js";
import {
  ACCESS,
  CONSEQUENCE,
  CRASH,
  EPILOGUE,
  FAILURE,
  IDLE,
  NOISE,
  RECOVERY,
  SESSION,
  SURVIVED,
  WAIT,
  WARNING,
} from "./tones.js";
import type { Wording } from "./wordings/wording.js";

export interface Finding {
  /** A `consequence` is a failure that follows from another. A `warning` may or may not have been survived. */
  readonly role: "fatal" | "error" | "consequence" | "warning" | "wait" | "recovery" | "noise" | "ordinary";
  readonly line: string;
  readonly wording?: Wording | undefined;
  /** The entry's other messages, and the logged line that introduces its trace. They may name the peer. */
  readonly related: readonly string[];
  readonly entry: Entry;
}

export function wholeText({ head, body }: Entry): string {
  return [head.text, ...(head.trace ?? []), ...body].join("\n");
}

/** "It could not connect" yields to a cause in the same chain that says why. */
const isBare = ({ reason, connection }: Wording): boolean => reason === "ConnectionFailed" && !connection;

function mostTelling(causes: readonly string[], entry: Entry): Pick<Finding, "line" | "wording"> {
  let whole: string | undefined;
  let bare: Pick<Finding, "line" | "wording"> | undefined;
  for (const line of causes) {
    const wording = wordingOf(line, () => (whole ??= wholeText(entry)));
    if (wording && !isBare(wording)) return { line, wording };
    if (wording) bare ??= { line, wording };
  }
  return bare ?? { line: causes[0] ?? entry.head.text };
}

/** A Java logger prints an exception under its own line, which has the level. */
function levelOf({ head, form }: Entry, before: Entry | undefined): Level | undefined {
  if (form === "report" || CRASH.test(head.text)) return "fatal";
  if (form === "traceback") return "error";
  if (!EXCEPTION.test(head.text))
    return head.level ?? (form === "frames" || head.text.startsWith("Caused by: ") ? "error" : undefined);
  const isLogged = /^[a-z]{2,16}\./.test(head.text) && before?.form === "line" && before.head.level === "warning";
  return isLogged ? "warning" : "error";
}

function roleOf(line: string, stated: Level | undefined, wording: Wording | undefined, entry: Entry): Finding["role"] {
  const soundsBad = wording !== undefined || FAILURE.test(line);
  const level = stated ?? (soundsBad ? (WARNING.test(line) ? "warning" : "error") : "info");
  if (level !== "fatal" && (entry.form === "line" || level === "warning") && SURVIVED.test(line)) return "ordinary";
  if (level === "fatal" || level === "error") return !wording && CONSEQUENCE.test(line) ? "consequence" : level;
  // Failed attempts are often logged as information, and so is PostgreSQL's failure to bind. A refused login there is
  // one of the program's own clients.
  const isAttempt = wording && wording.reason !== "LoginRefused" && (FAILURE.test(line) || WAIT.test(line));
  if (level === "warning" ? wording : isAttempt) return "warning";
  if (WAIT.test(line) && !IDLE.test(line)) return "wait";
  if (NOISE.test(line) || (level === "warning" && soundsBad)) return "noise";
  return !soundsBad && RECOVERY.test(line) ? "recovery" : "ordinary";
}

export function findingOf(entry: Entry, before: Entry | undefined): Finding {
  const { head, body, form } = entry;
  const plain = (role: Finding["role"]): Finding => ({ role, line: head.text, related: [], entry });
  // A trace whose first line was cut off has frames and no message.
  const isHeadless =
    form === "frames" && (FRAME.test(` ${head.text}`) || FRAME.test(head.text) || /^\S{1,512}\)$/.test(head.text));
  if (form === "usage" || head.text === "" || (EPILOGUE.test(head.text) && body.length === 0)) return plain("noise");
  if (form === "line" && (ACCESS.test(head.text) || (head.logged && SESSION.test(head.text)))) return plain("ordinary");
  const causes = causesOf(entry).filter((cause) => !isHeadless || !cause.startsWith(head.text));
  if (causes.length === 0) return plain("noise");
  const level = levelOf(entry, before);
  const { line, wording } = mostTelling(causes, entry);
  const lead = form !== "line" && before?.head.level && before.head.level !== "info" ? [before.head.text] : [];
  const related = [...causes.filter((cause) => cause !== line), ...(head.peer ? [head.peer] : []), ...lead];
  return { role: roleOf(line, level, wording, entry), line, wording, related, entry };
}
