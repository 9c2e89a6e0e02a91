/** Finds `pod_config` and `custom_metadata` in SkyPilot's files, and stacks them in SkyPilot's order. */
import { invalid, quote, type Report, suspect } from "../finding.js";
import { mergeOverlay, mergeSkyPilot } from "../merge/skypilot.js";
import { nearest } from "../../text/nearest.js";
import { asLayer, build, child, descendants, isNull, keysOf, type Node, withKeys } from "../tree.js";

export const CLOUDS = ["kubernetes", "ssh"];

/** Where a pod is launched. Without a context, in any that has no settings of its own. */
export interface Place {
  readonly cloud: string;
  readonly context: string | undefined;
}

/** One `pod_config` or `custom_metadata`, as a pod. */
export interface Layer extends Place {
  readonly key: "pod_config" | "custom_metadata";
  readonly pod: Node;
  readonly workspace: string | undefined;
}

export function bareLayer(pod: Node): Layer {
  return { key: "pod_config", pod, cloud: "kubernetes", context: undefined, workspace: undefined };
}

export function layersIn(document: Node, report: Report): Layer[] {
  return [...descendants(document)].flatMap(([node, path]): Layer[] => {
    const key = path.at(-1);
    const inContext = path.at(-3) === "context_configs";
    const cloud = CLOUDS.find((each) => each === path.at(inContext ? -4 : -2));
    if (cloud && typeof key === "string" && key !== "pod_config" && nearest(key, ["pod_config"])) {
      report(node.origin, suspect(`SkyPilot has no setting ${quote(key)}.`, 'Did you mean "pod_config"?'));
    }
    if (isNull(node) || (key !== "pod_config" && (key !== "custom_metadata" || !cloud))) return [];
    if (!cloud) {
      const fix = "Put it under kubernetes: in a configuration, or under config: and kubernetes: in a task.";
      report(node.origin, suspect("SkyPilot does not read pod_config here.", fix));
    }
    if (node.kind !== "map") {
      report(node.origin, invalid(`${key} must be a map.`, "Write the pod's fields as they stand in a manifest."));
      return [];
    }
    return [
      {
        key,
        pod: key === "pod_config" ? node : build({ metadata: withoutIdentity(node, report) }, node.origin),
        cloud: cloud ?? "kubernetes",
        context: inContext ? String(path.at(-2)) : undefined,
        workspace: path[0] === "workspaces" ? String(path[1]) : undefined,
      },
    ];
  });
}

/** `custom_metadata` goes on all of SkyPilot's objects, which cannot share a name. */
function withoutIdentity(metadata: Node, report: Report): Node {
  for (const key of keysOf(metadata).filter((each) => each === "name" || each === "namespace")) {
    report(child(metadata, key)?.origin, invalid(`SkyPilot does not allow ${key} in custom_metadata.`, "Remove it."));
  }
  return withKeys(metadata, { name: undefined, namespace: undefined });
}

/**
 * What goes over SkyPilot's own pod, in order: all `pod_config`s as one, then all `custom_metadata`s as one. The
 * layers of each owner (the configuration, then the task) are merged with each other before the owners' are.
 */
export function overrides(owners: readonly (readonly Layer[])[], { cloud, context }: Place, report: Report): Node[] {
  let rank = 0;
  const fold = (pods: readonly Node[], merge = mergeSkyPilot): Node[] =>
    pods.length === 0 ? [] : [pods.reduce((base, pod) => merge(base, pod, report))];
  const stack = (layers: readonly Layer[]): Node[] => {
    const at = (place: string | undefined): Node[] =>
      fold(
        layers.filter((each) => each.cloud === cloud && each.context === place).map(({ pod }) => asLayer(pod, ++rank)),
        cloud === "kubernetes" && place === undefined ? mergeSkyPilot : mergeOverlay,
      );
    // A Kubernetes context's layer goes over the general one; an SSH node pool's takes its place.
    if (cloud === "ssh" && layers.some((each) => each.cloud === cloud && each.context === context)) return at(context);
    return fold([...at(undefined), ...(context === undefined ? [] : at(context))]);
  };
  return ["pod_config", "custom_metadata"].flatMap((key) =>
    fold(owners.flatMap((layers) => stack(layers.filter((layer) => layer.key === key)))),
  );
}
