/** `--fail-on`: what ends a wait early. */
import type { Member } from "../../model/answers.js";
import { BLOCKER_TYPES, CAUSES } from "../../model/vocabulary.js";

/**
 * Only a change to the workload's own spec can mend these. An image may yet be pushed, a Secret created, a quota freed,
 * a node added, and a crashing container's database come up.
 */
const HOPELESS = ["CreateRejected/InvalidSpec", "ImagePullBackOff/InvalidName"] as const;

export interface FailOn {
  /** The workload itself has failed, as a Job does when it is out of retries, or its rollout has halted. */
  readonly failed: boolean;
  readonly stuck: boolean;
  /** As `TYPE/CAUSE`. */
  readonly blockers: ReadonlySet<string>;
}

const PAIRS = BLOCKER_TYPES.flatMap((type) => [...CAUSES[type], "Unknown"].map((cause) => `${type}/${cause}`));
const KEYWORDS = ["default", "stuck", "failed", "none"];

/** Takes keywords, types, causes and `TYPE/CAUSE`, in any case. Throws for a word that it does not know. */
export function parseFailOn(text: string): FailOn {
  const written = text.split(",");
  const words = written.map((word) => word.trim().toLowerCase());
  if (words.includes("none") && words.length > 1) throw new Error("none cannot be combined with other values.");
  const blockers = words.flatMap((word, index) => {
    if (KEYWORDS.includes(word)) return word === "default" ? HOPELESS : [];
    const pairs = PAIRS.filter((pair) => [pair, ...pair.split("/")].some((name) => name.toLowerCase() === word));
    if (pairs.length) return pairs;
    throw new Error(
      `"${written[index] ?? ""}" is not default, stuck, none, a cause such as OOMKilled, TYPE/CAUSE, ` +
        `or a blocker type: ${BLOCKER_TYPES.join(", ")}.`,
    );
  });
  return { failed: !words.includes("none"), stuck: words.includes("stuck"), blockers: new Set(blockers) };
}

/** An old pod's trouble may be the very thing that the rollout mends. */
export function endsTheWait({ blocked, stuck, outdated, blocker }: Member, failOn: FailOn): boolean {
  if (!blocked || outdated || !blocker) return false;
  return (stuck && failOn.stuck) || failOn.blockers.has(`${blocker.type}/${blocker.cause}`);
}
