/** Commands that remove an obstacle. Most of a pod's spec cannot be changed in place, so they patch its Deployment. */
import type { PodRecord, Toleration } from "../../resources/records.js";
import { kubectlOn } from "../support/commands.js";
import { meansDown, type Taint, tolerationFor } from "./taints.js";

/** It is the same for all pods of a template. In `nodeSelector`, a key whose value is null is removed. */
export type Edit =
  | { readonly uncordon: string }
  | { readonly tolerate: readonly Taint[] }
  | { readonly nodeSelector: Readonly<Record<string, string | null>> };

/** Where a change to the pod's spec has to be made. */
interface Target {
  readonly pod: PodRecord;
  /** Set if patching this Deployment's template replaces the pod. */
  readonly deployment?: string;
}

export function commandFor(edit: Edit, target: Target): string | undefined {
  if ("uncordon" in edit) return kubectlOn(["uncordon"], [edit.uncordon]);
  if ("tolerate" in edit) return addTolerations(target, edit.tolerate);
  // A runtime class adds a selector of its own, which the template cannot override.
  return target.pod.spec.runtimeClass ? undefined : patchTemplate(target, edit);
}

function patchTemplate({ pod, deployment }: Target, spec: object): string | undefined {
  if (deployment === undefined) return undefined;
  const patch = JSON.stringify({ spec: { template: { spec } } });
  return kubectlOn(["patch", "deployment"], [deployment], "-n", pod.namespace, "--type", "merge", "-p", patch);
}

/** Admission gives every pod that lacks them tolerations that delay eviction from a dead node by this long. */
const DEFAULT_SECONDS = 300;

function delaysEviction({ key = "", effect = "" }: Toleration): boolean {
  return meansDown({ key, effect }) && effect === "NoExecute";
}

/** A merge patch replaces the whole list, so it has to repeat what is there. */
function addToTemplate(target: Target, added: readonly Toleration[]): string | undefined {
  const own = target.pod.spec.tolerations.filter(
    (each) => !delaysEviction(each) || each.tolerationSeconds !== DEFAULT_SECONDS,
  );
  // Some files lack the seconds. Repeated without them, the toleration would keep the pod on a dead node for good.
  if (own.some((each) => delaysEviction(each) && each.tolerationSeconds === undefined)) return undefined;
  return patchTemplate(target, { tolerations: [...own, ...added] });
}

function addTolerations(target: Target, taints: readonly Taint[]): string | undefined {
  const { owner, name, namespace, spec } = target.pod;
  const added = taints.map(tolerationFor);
  if (owner) return addToTemplate(target, added);
  const patch =
    spec.tolerations.length > 0
      ? added.map((value) => ({ op: "add", path: "/spec/tolerations/-", value }))
      : [{ op: "add", path: "/spec/tolerations", value: added }];
  return kubectlOn(["patch", "pod"], [name], "-n", namespace, "--type", "json", "-p", JSON.stringify(patch));
}
