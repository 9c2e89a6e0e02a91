/** Nodes that cannot reach one of the pod's volumes. */
import { describe, kubectlOn } from "../../support/commands.js";
import { list, sentence } from "../../support/prose.js";
import { writeTerms } from "../../support/selectors.js";
import { reaches, type VolumeReach } from "../candidate.js";
import { Obstacle } from "../verdicts.js";
import { best, nodeList, type Obstruction, type Standoff } from "./obstruction.js";
import { domainNoun } from "./other-pods.js";

/** `in zone a`, `on node n1`, `on nodes with rack in (1),disk exists`. */
export function placeOf({ terms, zones }: VolumeReach): string {
  const labelled = Object.entries(zones).map(([key, zone]) => ({ key, operator: "In", values: zone.split("__") }));
  const requirements = terms.length > 0 ? terms.flat() : labelled;
  const named = requirements.filter(({ operator }) => operator === "In");
  const of = (noun: string): string[] => [
    ...new Set(named.flatMap(({ key, values }) => (domainNoun(key) === noun ? values : []))),
  ];
  if (of("node").length > 0) return `on node ${list(of("node"), "or")}`;
  if (of("zone").length > 0) return `in zone ${list(of("zone"), "or")}`;
  return `on nodes with ${writeTerms(terms.length > 0 ? terms : [labelled])}`;
}

export function writeReach(reach: VolumeReach): string {
  return `the volume of claim ${reach.claim} ${reach.volume ? "is" : "can only be made"} ${placeOf(reach)}`;
}

export function outOfReach({ filters, nodes, verdicts }: Standoff): Obstruction | undefined {
  const { volumes, namespace } = filters.candidate;
  const nearest = best(nodes, ({ node }) => volumes.filter((each) => reaches(node, each)).length);
  const reach = volumes.find((each) => !reaches(nearest.node, each));
  if (!reach) return undefined;
  const { claim, volume } = reach;
  const there = verdicts.filter(({ info }) => reaches(info.node, reach));
  const allHave = (obstacle: number): boolean => there.every(({ obstacles }) => obstacles & obstacle);
  const other = volumes.find((each) => there.every(({ info }) => !reaches(info.node, each)));
  const place = placeOf(reach);
  const [why, hint] =
    there.length === 0
      ? ["no node that runs pods is there", `Add a node ${place}, or bring back the one that was there.`]
      : other
        ? [
            writeReach(other),
            "Copy one of the volumes to where the other is. For new ones, use a class with WaitForFirstConsumer.",
          ]
        : allHave(Obstacle.Label)
          ? [
              "the pod's selector allows no node there",
              `Let the pod's selector allow a node ${place}, or add one there that matches.`,
            ]
          : allHave(Obstacle.TooLarge)
            ? ["the nodes there are too small for the pod", `Add a larger node ${place}, or request less.`]
            : ["no node there can take the pod", `Add a node ${place} that can take the pod.`];
  return {
    reason: "VolumeElsewhere",
    cause: "VolumeNodeAffinity",
    nearest,
    says: sentence(`${writeReach(reach)}, and ${why}`).slice(0, -1),
    clause: `cannot reach the volume of claim ${claim}`,
    remedy: "add a node that can take the pod and reach its volumes, or restore the data where such a node is",
    hint,
    evidence: [sentence(writeReach(reach)), sentence(`${nodeList(nodes)} cannot reach it`)],
    object: volume
      ? { kind: "PersistentVolume", name: volume }
      : { kind: "PersistentVolumeClaim", namespace, name: claim },
    facts: { claim, volume },
    blockedBy: [{ kind: "PersistentVolumeClaim", namespace, name: claim }],
    command: volume ? kubectlOn(["describe", "pv"], [volume]) : describe("pvc", { namespace, name: claim }),
  };
}
