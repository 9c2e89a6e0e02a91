/** A described pod, as the objects that the API server would have given. */
import type { Seconds } from "../../model/values.js";
import type { Interests } from "../../resources/changes.js";
import { WORKLOAD_RESOURCES } from "../../resources/index.js";
import { madeUpUid } from "../../resources/shared/meta.js";
import type { Raw } from "../../resources/shared/values.js";
import { conditionsOf, earliest, firstTimes, latest } from "./conditions.js";
import { type Container, hasRun, type Run } from "./containers.js";
import { eventObjects } from "./events.js";
import { annotationsOf, find, itemsOf, labelsOf, numberOf, quantitiesOf, under, valueOf } from "./fields.js";
import type { Field } from "./outline.js";
import type { PrintedPod } from "./printed-pod.js";
import {
  hasStarted,
  isSidecar,
  namedPorts,
  restartPolicyOf,
  waitingMessageOf,
  wasStoppedForDeletion,
} from "./unprinted.js";

const DEFAULT_GRACE_PERIOD = 30;
const TOLERATION = /^(?:([^\s=:]+)(?:=([^\s:]*))?)??(?::(\w+))?(?: ?(op=Exists))?(?: for (\d+)s)?$/;

function tolerationOf(text: string): Raw[] {
  const [whole, key, value, effect, exists, seconds] = TOLERATION.exec(text.slice(0, 500)) ?? [];
  // Older releases do not print the operator.
  const operator = exists || !value ? "Exists" : "Equal";
  return whole ? [{ key, value, effect, operator, tolerationSeconds: numberOf(seconds) }] : [];
}

function volumeOf({ key: name, children }: Field): Raw {
  switch (valueOf(children, "Type")?.split(" ", 1)[0]) {
    case "PersistentVolumeClaim": {
      const readOnly = valueOf(children, "ReadOnly") === "true";
      return { name, persistentVolumeClaim: { claimName: valueOf(children, "ClaimName"), readOnly } };
    }
    case "EphemeralVolume":
      return { name, ephemeral: {} };
    case "Image":
      return { name, image: { reference: valueOf(children, "Reference") } };
    default:
      return { name };
  }
}

function containerSpec(pod: PrintedPod, container: Container): Raw {
  const { name, image, probes, spec } = container;
  return {
    ...{ name, image, ...spec },
    ports: namedPorts(pod, container),
    livenessProbe: probes.Liveness,
    readinessProbe: probes.Readiness,
    startupProbe: probes.Startup,
    restartPolicy: isSidecar(pod, container) ? "Always" : undefined,
  };
}

function containerStatus(pod: PrintedPod, container: Container, now: Seconds): Raw[] {
  const { name, state, last, ready, restarts, isCut } = container;
  const stateOf = (run: Run | undefined): Raw | undefined =>
    run && {
      [run.kind.toLowerCase()]: run.kind === "Waiting" ? { ...run, message: waitingMessageOf(pod, container) } : run,
    };
  if (!state || isCut) return [];
  const started = hasStarted(pod, container, now);
  return [{ name, ready, started, restartCount: restarts, state: stateOf(state), lastState: stateOf(last) }];
}

/** Only the kind and the name are printed. Volcano's jobs have the same kind as Kubernetes'. */
function ownerOf(fields: readonly Field[], labels: Raw, interests: Interests): Record<string, string> | undefined {
  const [, kind, name] =
    /^(\w+)\/(\S+)$/.exec(valueOf(fields, "Controlled By", "Controllers", "Created By") ?? "") ?? [];
  if (!kind || !name) return undefined;
  const known = [...WORKLOAD_RESOURCES, ...interests.customResources].find((each) => each.kind === kind);
  const group = kind === "Job" && "volcano.sh/job-name" in labels ? "batch.volcano.sh" : known?.group;
  return { apiVersion: group ? `${group}/v1` : "v1", kind, name };
}

function deletionOf(pod: PrintedPod, now: Seconds): Raw | undefined {
  const { status, overdue = 0, grace = DEFAULT_GRACE_PERIOD, containers } = pod;
  if (status === "Terminating") return { deletionTimestamp: now - overdue, deletionGracePeriodSeconds: grace };
  if (!wasStoppedForDeletion(pod)) return undefined;
  // The grace period is not shown. One of 0 would say that the kubelet is done with the pod, which is not known.
  const stoppedAt = latest(containers.map(({ state }) => state?.finishedAt));
  return { deletionTimestamp: stoppedAt ?? now, deletionGracePeriodSeconds: 1 };
}

/** The pod first, then its events. `now` is when it was described. */
export function podObjects(pod: PrintedPod, now: Seconds, interests: Interests): Raw[] {
  const { fields, namespace, name, containers, status, startTime, events, overdue = 0 } = pod;
  const uid = madeUpUid("Pod", namespace, name);
  const labels = labelsOf(find(fields, "Labels"));
  const owner = ownerOf(fields, labels, interests);
  const [inits, mains] = [containers.filter(({ isInit }) => isInit), containers.filter(({ isInit }) => !isInit)];
  const runs = containers.map(({ state, last }) => (last ?? state)?.startedAt);
  const group = valueOf(under(fields, "SchedulingGroup"), "PodGroupName");
  const object = {
    apiVersion: "v1",
    kind: "Pod",
    metadata: {
      ...{ namespace, name, uid, labels },
      annotations: annotationsOf(find(fields, "Annotations")),
      ownerReferences: owner && [owner],
      // It is at least this old.
      creationTimestamp: earliest([now - Math.max(0, overdue), startTime, ...runs, ...firstTimes(events, now)]),
      ...deletionOf(pod, now),
    },
    spec: {
      nodeName: pod.node,
      priority: numberOf(valueOf(fields, "Priority")),
      runtimeClassName: valueOf(fields, "Runtime Class Name"),
      serviceAccountName: valueOf(fields, "Service Account"),
      hostNetwork: !!pod.hostIp && pod.hostIp === valueOf(fields, "IP"),
      restartPolicy: restartPolicyOf(pod, owner?.kind),
      resources: find(fields, "Resources") && quantitiesOf(under(fields, "Resources")),
      initContainers: inits.map((each) => containerSpec(pod, each)),
      containers: mains.map((each) => containerSpec(pod, each)),
      readinessGates: [...pod.gates.keys()].map((conditionType) => ({ conditionType })),
      volumes: under(fields, "Volumes").map(volumeOf),
      nodeSelector: labelsOf(find(fields, "Node-Selectors")),
      tolerations: itemsOf(find(fields, "Tolerations")).flatMap(tolerationOf),
      schedulingGroup: group && { podGroupName: group },
    },
    status: {
      phase: status === "Terminating" ? (mains.some(hasRun) ? "Running" : "Pending") : status,
      reason: valueOf(fields, "Reason"),
      message: valueOf(fields, "Message"),
      nominatedNodeName: valueOf(fields, "NominatedNodeName"),
      conditions: conditionsOf(pod, now),
      initContainerStatuses: inits.flatMap((each) => containerStatus(pod, each, now)),
      containerStatuses: mains.flatMap((each) => containerStatus(pod, each, now)),
    },
  };
  // Older releases of kubectl give no age for the scheduler's events, which come before the start.
  return [object, ...eventObjects(events, { kind: "Pod", namespace, name, uid }, now, startTime ?? now)];
}
