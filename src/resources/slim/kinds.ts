import type { CustomResource, Interests } from "../changes.js";
import type { ClusterRecord, ControllerKind } from "../records.js";
import type { Identity } from "../../model/values.js";
import { controllerSlimmer, slimCronJob } from "./controller.js";
import { customSlimmer } from "./custom.js";
import { slimEvent } from "./event.js";
import { slimAttachment, slimClaim, slimNamespace, slimNode } from "./infrastructure.js";
import { slimPod } from "./pod.js";
import type { Raw } from "./values.js";

/** A kind of object that holdup keeps. */
export interface Kind {
  /** As `Scope.resource` has it. */
  readonly resource: string;
  readonly group: string;
  readonly version: string;
  readonly plural: string;
  readonly kind: string;
  readonly namespaced: boolean;
  /** It only refines answers, and older roles do not grant it. Being unable to read it is no fault. */
  readonly dispensable?: boolean;
  readonly slim: (raw: Raw, identity: Identity, interests: Interests) => ClusterRecord | undefined;
}

function builtIn(group: string, kind: string, slim: Kind["slim"], namespaced = true): Kind {
  const plural = `${kind.toLowerCase()}s`;
  return { resource: plural, group, version: "v1", plural, kind, namespaced, slim };
}

const controller = (group: string, kind: ControllerKind): Kind => builtIn(group, kind, controllerSlimmer(group, kind));

export const BUILT_IN_KINDS: readonly Kind[] = [
  builtIn("", "Pod", slimPod),
  builtIn("", "Event", slimEvent),
  builtIn("", "Node", slimNode, false),
  builtIn("", "PersistentVolumeClaim", slimClaim),
  builtIn("storage.k8s.io", "VolumeAttachment", slimAttachment, false),
  controller("apps", "Deployment"),
  controller("apps", "ReplicaSet"),
  controller("apps", "StatefulSet"),
  controller("apps", "DaemonSet"),
  controller("batch", "Job"),
  { ...builtIn("batch", "CronJob", slimCronJob), dispensable: true },
  controller("", "ReplicationController"),
  builtIn("", "Namespace", slimNamespace, false),
];

export function customKind(custom: CustomResource): Kind {
  const { group, version, plural, kind } = custom;
  return {
    resource: `${plural}.${group}`,
    group,
    version,
    plural,
    kind,
    namespaced: true,
    slim: customSlimmer(custom),
  };
}
