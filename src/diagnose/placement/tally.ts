/** Checks the verdicts against the counts in the scheduler's message. Where they differ, holdup has missed something. */
import type { Reason } from "../support/reasons.js";
import { capture } from "../support/wording.js";
import { type Filters, Obstacle, type Verdict } from "./verdicts.js";

type Tally = Map<string, number>;

/** Nodes that a plugin set aside before the filters ran. Schedulers before 1.30 do not count them. */
const SET_ASIDE = "set aside";

function add(tally: Tally, line: string, nodes = 1): void {
  tally.set(line, (tally.get(line) ?? 0) + nodes);
}

/** A reason in the words that `linesOf` uses. One that holdup cannot judge keeps its own, and so never agrees. */
function lineOf({ filter, cause, message, resource }: Reason): string {
  if (filter === "prefilter") return SET_ASIDE;
  if (/ had (?:untolerated )?taint/.test(message)) return `taint ${capture(/\{([^{}]*)\}/, message) ?? ""}`;
  if (cause === "TooManyPods") return "pods";
  if (cause === "PodAffinity") {
    return message.includes("existing pods") ? "repelled" : message.includes("anti-affinity") ? "shuns" : cause;
  }
  return resource ?? (cause === "Unknown" ? message : cause);
}

/** What the scheduler says of a node: its first obstacle, or every resource that it lacks. */
function linesOf({ info, obstacles }: Verdict, filters: Filters, namesTaints: boolean): readonly string[] {
  if (obstacles & Obstacle.Cordon) return ["NodeCordoned"];
  const [taint] = filters.untolerated(info.node);
  if (taint) return [namesTaints ? `taint ${taint.key}: ${taint.value ?? ""}` : "taint "];
  if (obstacles & Obstacle.Label) return ["NodeAffinity"];
  if (obstacles & Obstacle.Port) return ["HostPort"];
  if (obstacles & (Obstacle.TooLarge | Obstacle.Full)) return filters.lacking(info);
  if (obstacles & Obstacle.Volume) return ["VolumeNodeAffinity"];
  if (obstacles & Obstacle.Spread) return ["TopologySpread"];
  if (obstacles & Obstacle.Affinity) return ["PodAffinity"];
  return [filters.neighbours.shunned.hasAny(info.node) ? "shuns" : "repelled"];
}

/** How many nodes the scheduler judged. Undefined for a message that is no tally. */
export function nodesCountedIn(message: string): number | undefined {
  const nodes = capture(/^0\/(\d{1,9}) nodes are available: /, message);
  return nodes === undefined ? undefined : Number(nodes);
}

export function agrees(verdicts: readonly Verdict[], filters: Filters, reasons: readonly Reason[]): boolean {
  if (verdicts.some(({ obstacles }) => obstacles === 0)) return false;
  const theirs: Tally = new Map();
  for (const reason of reasons) {
    // Before 1.22 this line repeats the three that follow it.
    if (!reason.message.endsWith("pod affinity/anti-affinity")) add(theirs, lineOf(reason), reason.nodes ?? NaN);
  }
  const isTallyOf = (judged: readonly Verdict[]): boolean => {
    const ours: Tally = new Map();
    for (const verdict of judged) for (const line of linesOf(verdict, filters, !theirs.has("taint "))) add(ours, line);
    if (theirs.has(SET_ASIDE)) add(ours, SET_ASIDE, filters.snapshot.nodes.length - judged.length);
    return ours.size === theirs.size && [...ours].every(([line, nodes]) => theirs.get(line) === nodes);
  };
  // Some releases set aside the nodes that do not have the pod's local volume.
  const hasLocalVolume = filters.candidate.volumes.some(({ terms }) =>
    terms.flat().some(({ key }) => key === "kubernetes.io/hostname"),
  );
  return (
    isTallyOf(verdicts) ||
    (hasLocalVolume && isTallyOf(verdicts.filter(({ obstacles }) => !(obstacles & Obstacle.Volume))))
  );
}
