/** Says of one entry what part it plays, and which of its lines tells the most. */
import { causesOf } from "./causes.js";
import { isRemote, type Wording, wordingOf } from "./classes.js";
import { type Entry, EXCEPTION, FRAME } from "./entries.js";
import type { Level } from "./line.js";
import { ACCESS, CONSEQUENCE, CRASH, EPILOGUE, FAILURE, NOISE, RECOVERY, SESSION, SURVIVED, WAIT } from "./tones.js";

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

function roleOf(line: string, level: Level | undefined, wording: Wording | undefined, entry: Entry): Finding["role"] {
  const isTrace = entry.form !== "line";
  if (level !== "fatal" && SURVIVED.test(line) && (!isTrace || level === "warning")) return "ordinary";
  if (level === "fatal" || level === "error") return !wording && CONSEQUENCE.test(line) ? "consequence" : level;
  if (level === "warning" && (wording || FAILURE.test(line))) return "warning";
  // Programs that retry often log each failed attempt as information. A refused login there is a client's.
  if (level === "info" && isRemote(wording?.reason) && wording?.reason !== "LoginRefused") return "warning";
  if (level === undefined && /^warning\b/i.test(line)) return wording ? "warning" : "ordinary";
  if (level === undefined && (wording || FAILURE.test(line)))
    return !wording && CONSEQUENCE.test(line) ? "consequence" : "error";
  if (
    WAIT.test(line) &&
    !/\bwaiting for (?:\w{1,16} )?(?:connections|requests|messages|jobs|tasks|events|work)\b/i.test(line)
  )
    return "wait";
  if (NOISE.test(line)) return "noise";
  return RECOVERY.test(line) && !FAILURE.test(line) ? "recovery" : "ordinary";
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
