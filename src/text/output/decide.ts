/** Chooses the entry that explains why a program ended or is stuck, reading from the end. */
import { addressIn } from "./addresses.js";
import { isRemote } from "./classes.js";
import type { Entry } from "./entries.js";
import { type Finding, findingOf } from "./findings.js";
import { ACCESS } from "./tones.js";

/** How much progress may follow before the program is taken to have gone on. See `progressOf`. */
const REACH: Partial<Record<Finding["role"], number>> = { fatal: 24, error: 6, consequence: 6, wait: 4 };
/** A server that cannot reach its database still logs the probes that it answers between two attempts. */
const REACH_OF_RETRIES = 8;
const MAX_REACH = 24;
/** How much progress may lie between a failure and an earlier one that explains it. */
const MAX_GAP = 6;
/** How many earlier failures and waits are looked at for one that explains the last. */
const LOOK_BACK = 8;
/** How many entries are read in all. An orderly shutdown of a large Java program logs some dozens. */
const MAX_ENTRIES = 120;

/** A bare line may be advice on the error above it, and a request may be a probe. A start is a sure step on. */
function progressOf({ entry, line }: Finding): number {
  if (/\b(?:starting|launching)\b/i.test(line)) return 5;
  return entry.head.logged && !ACCESS.test(line) ? 2 : 1;
}

/** The failures and waits since the last recovery, last first. Each comes with the progress made after it. */
function* backwards(entries: readonly Entry[]): Generator<readonly [Finding, number], undefined> {
  let progress = 0;
  for (let at = entries.length - 1; at >= entries.length - MAX_ENTRIES && progress <= MAX_REACH; at--) {
    const entry = entries[at];
    if (!entry) return;
    const finding = findingOf(entry, entries[at - 1]);
    if (finding.role === "recovery") return;
    if (finding.role === "ordinary") progress += progressOf(finding);
    else if (finding.role !== "noise") yield [finding, progress];
  }
}

/** A warning stops a program only when it is about something that the program keeps trying to reach. */
function stillHolds({ role, wording }: Finding, progress: number): boolean {
  if (role !== "fatal" && (isRemote(wording?.reason) || wording?.server)) return progress <= REACH_OF_RETRIES;
  return role !== "warning" && progress <= (REACH[role] ?? 0);
}

/** A wait for one host that follows a failure to reach another means that the program got past the first. */
function isSamePeer(wait: Finding, failure: Finding): boolean {
  const [awaited, failed] = [addressIn(wait.line).host, addressIn(failure.line).host];
  if (!awaited || !failed || /^[\d.]+$|:/.test(failed)) return true;
  return awaited.split(".")[0] === failed.split(".")[0];
}

const COMMON = /^(?:error|fatal|panic|failed|cannot|could|unable|with|from|that|this)$/;
const wordsOf = (line: string): string[] =>
  (line.toLowerCase().match(/[a-z]{4,}/g) ?? []).filter((word) => !COMMON.test(word));

/** A sentence with no class, and no value or error quoted in it, may only sum up the error just above. */
function isSummary({ wording, line }: Finding): boolean {
  return !wording && /^(?:\W{0,2}\w{1,16}\W{0,2}:? )?[\w ,.'-]{1,160}$/.test(line);
}

function isAboutTheSame(summary: Finding, error: Finding): boolean {
  const words = new Set(wordsOf(summary.line));
  return isSummary(summary) && error.wording !== undefined && wordsOf(error.line).some((word) => words.has(word));
}

/** Whether `earlier` says why `last` came about. Undefined where an entry further up still might. */
function explains(earlier: Finding, last: Finding): boolean | undefined {
  const { role, wording } = earlier;
  if (last.role === "wait") {
    if (role === "wait") return isSamePeer(last, earlier) ? undefined : false;
    // A loop also waits for ever when its check cannot be run.
    return (isRemote(wording?.reason) || wording?.reason === "CommandNotFound") && isSamePeer(last, earlier);
  }
  if (role === "error" && isAboutTheSame(last, earlier)) return true;
  if (last.role === "fatal") return false;
  // What fails after a fatal error fails because of it.
  if (role === "fatal") return true;
  if (last.role === "consequence" && (role === "error" || (role === "warning" && wording))) return true;
  return undefined;
}

export function decide(entries: readonly Entry[]): Finding | undefined {
  let last: Finding | undefined;
  let since = 0;
  // The lines between the two, which may name the peer or the port.
  const passed: string[] = [];
  for (const [finding, progress] of backwards(entries)) {
    if (!last) {
      if (!stillHolds(finding, progress)) continue;
      if (finding.role === "fatal" && !isSummary(finding)) return finding;
      [last, since] = [finding, progress];
    } else {
      const isCause = passed.length > LOOK_BACK || progress - since > MAX_GAP ? false : explains(finding, last);
      if (isCause) return { ...finding, related: [...finding.related, ...passed] };
      if (isCause === false) break;
    }
    passed.push(finding.role === "wait" || finding.role === "consequence" ? finding.line : "");
  }
  return last?.role === "consequence" ? { ...last, related: [...last.related, ...passed] } : last;
}
