/** A program that cannot reach localhost, because the container that should listen there is crashing. */
import { logs } from "../../support/commands.js";
import { failed } from "../../support/loops.js";
import { containersOf, titleOf } from "../../support/pods.js";
import { rootCause } from "../../support/root-cause.js";
import type { Conclusion } from "../facts.js";
import { isLoopback } from "./network.js";
import { type Scene, sceneOf } from "./scene.js";

/** `explain` finds the neighbour's own root cause, which is then this container's too. */
export function crashingNeighbour(
  scene: Scene,
  explain: (scene: Scene) => Conclusion | undefined,
): Conclusion | undefined {
  const { pod, words, finding, inquiry } = scene;
  if (words?.reason !== "ConnectionFailed" || !isLoopback(words.host)) return undefined;
  const crashing = containersOf(pod).flatMap(({ spec, status }) => {
    const run = status?.terminated ?? (status?.ready ? undefined : status?.last);
    return status && run && failed(run) && spec !== scene.spec && spec.role !== "init" ? { spec, status, run } : [];
  });
  const [neighbour, another] = crashing;
  if (!neighbour || another) return undefined;
  const itsScene = sceneOf({ finding, inquiry, pod, ...neighbour });
  // Two that look for each other do not show which is the cause.
  if (isLoopback(itsScene.words?.host)) return undefined;
  const its = explain(itsScene);
  const title = titleOf(neighbour.spec);
  const found = its?.rootCause ?? rootCause("ConnectionFailed", undefined);
  return {
    ...its,
    says: `It cannot reach localhost, where ${title} should listen, and that crashes too.${its?.says ? ` As for that one: ${its.says}` : ""}`,
    hint: `Mend ${title} first. ${its?.hint ?? "Read its log."}`,
    command: logs(pod, neighbour.spec.name, ...(neighbour.status.terminated ? [] : ["--previous"])),
    rootCause: rootCause(found.reason, found.object ?? undefined, ...found.evidence, ...words.evidence),
  };
}
