/** Chooses the entry that explains why a program ended or is stuck, reading from the end. */
import { addressIn } from "./addresses.js";
import { isRemote } from "./classes.js";
import type { Entry } from "./entries.js";
import { type Finding, findingOf } from "./findings.js";

/** How many ordinary lines may follow before the program is taken to have gone on. */
const REACH: Partial<Record<Finding["role"], number>> = { fatal: 12, error: 5, consequence: 5, warning: 3, wait: 2 };
const MAX_REACH = 12;
/** How many entries are read in all. An orderly shutdown of a large Java program logs some dozens. */
const MAX_ENTRIES = 120;

/** The entries that are not noise, last first, back to the last recovery. Each comes with the ordinary lines after it. */
function* backwards(entries: readonly Entry[]): Generator<readonly [Finding, number], undefined> {
  let ordinary = 0;
  for (let at = entries.length - 1; at >= Math.max(0, entries.length - MAX_ENTRIES) && ordinary <= MAX_REACH; at--) {
    const entry = entries[at];
    if (!entry) return;
    const finding = findingOf(entry, entries[at - 1]);
    if (finding.role === "recovery") return;
    if (finding.role === "ordinary") ordinary++;
    else if (finding.role !== "noise") yield [finding, ordinary];
  }
}

/** A wait for one host that follows a failure to reach another means that the program got past the first. */
function isSamePeer(wait: Finding, failure: Finding): boolean {
  const [awaited, failed] = [addressIn(wait.line).host, addressIn(failure.line).host];
  if (!awaited || !failed || /^[\d.]+$|:/.test(failed)) return true;
  return awaited.split(".")[0] === failed.split(".")[0];
}

/** How many failures and waits before the last are looked at for a better one. */
const LOOK_BACK = 8;

export function decide(entries: readonly Entry[]): Finding | undefined {
  let best: Finding | undefined;
  let [since, looked] = [0, 0];
  for (const [finding, ordinary] of backwards(entries)) {
    const { role, wording } = finding;
    const isRetried = isRemote(wording?.reason);
    const isFailure = role === "fatal" || role === "error";
    if (best && (++looked > LOOK_BACK || ordinary - since > 3)) break;
    if (!best) {
      // A warning stops a program only when it is about something that the program keeps trying to reach.
      if (ordinary > (REACH[role] ?? 0) || (role === "warning" && !isRetried)) continue;
      if (role === "fatal" || (isFailure && wording)) return finding;
      [best, since] = [finding, ordinary];
    } else if (best.role === "consequence") {
      if (isFailure || (role === "warning" && wording)) return { ...finding, related: [...finding.related, best.line] };
      if (role === "wait") best = { ...best, related: [...best.related, finding.line] };
    } else if (role === "fatal" && best.role !== "wait") {
      // What fails after a fatal error fails because of it.
      return finding;
    } else if (best.role === "wait") {
      if (isRetried && isSamePeer(best, finding)) return { ...finding, related: [...finding.related, best.line] };
      if (role !== "wait")
        return isFailure && isSamePeer(best, finding) && ordinary === since && wording ? finding : best;
    }
  }
  return best;
}
