import { isObject } from "../../model/objects.js";
import type { ContainerSpec, PodSpec, Requirement, Toleration } from "../records.js";
import { sharer } from "./share.js";
import { count, image, mapAll, NO_ITEMS, object, objects, type Raw } from "./values.js";
import { scalar, stringMap, text, texts } from "./values.js";

const shareSpec = sharer<PodSpec>();

export function slimPodSpec(spec: Raw, podName: string): PodSpec {
  const init = objects(spec.initContainers).map((raw) =>
    slimContainer(raw, raw.restartPolicy === "Always" ? "sidecar" : "init"),
  );
  return shareSpec({
    containers: init.concat(objects(spec.containers).map((raw) => slimContainer(raw, "main"))),
    claims: claimsOf(objects(spec.volumes), podName),
    restartPolicy: text(spec.restartPolicy) ?? "Always",
    schedulerName: text(spec.schedulerName) ?? "default-scheduler",
    runtimeClass: text(spec.runtimeClassName),
    nodeSelector: stringMap(spec.nodeSelector),
    nodeAffinity: requiredNodeAffinity(object(spec.affinity)),
    tolerations: mapAll(objects(spec.tolerations), slimToleration),
    schedulingGates: pluck(spec.schedulingGates, "name"),
    readinessGates: pluck(spec.readinessGates, "conditionType"),
    pullSecrets: pluck(spec.imagePullSecrets, "name"),
    deviceClaims: deviceClaimsOf(objects(spec.resourceClaims)),
  });
}

function pluck(items: unknown, field: string): readonly string[] {
  return items === undefined ? NO_ITEMS : texts(objects(items).map((item) => item[field]));
}

function deviceClaimsOf(claims: readonly Raw[]): PodSpec["deviceClaims"] {
  return claims.length === 0 ? undefined : texts(claims.map((claim) => text(claim.resourceClaimName) ?? claim.name));
}

function slimContainer(raw: Raw, role: ContainerSpec["role"]): ContainerSpec {
  const { requests, limits } = object(raw.resources);
  const { startupProbe, readinessProbe } = raw;
  return {
    name: text(raw.name) ?? "",
    image: image(raw.image) ?? "",
    role,
    requests: Object.assign({}, stringMap(limits), stringMap(requests)),
    memoryLimit: scalar(object(limits).memory),
    startupBudget: isObject(startupProbe) ? budgetOf(startupProbe) : undefined,
    startupDelay: count(object(startupProbe).initialDelaySeconds) || undefined,
    readinessDelay: isObject(readinessProbe) ? (count(readinessProbe.initialDelaySeconds) ?? 0) : undefined,
    readinessRound: isObject(readinessProbe) ? roundOf(readinessProbe) : undefined,
    restartPolicy: role === "sidecar" ? undefined : text(raw.restartPolicy),
    hasPostStart: isObject(object(raw.lifecycle).postStart),
  };
}

/** Zero means the default, as it does to the API server. */
function budgetOf(probe: Raw): number {
  const delay = count(probe.initialDelaySeconds) ?? 0;
  return delay + (count(probe.failureThreshold) || 3) * (count(probe.periodSeconds) || 10);
}

function roundOf(probe: Raw): number {
  return (count(probe.successThreshold) || 1) * (count(probe.periodSeconds) || 10);
}

function claimsOf(volumes: readonly Raw[], podName: string): PodSpec["claims"] {
  const claims = [];
  for (const raw of volumes) {
    const volume = text(raw.name) ?? "";
    const claim = isObject(raw.ephemeral) ? `${podName}-${volume}` : text(object(raw.persistentVolumeClaim).claimName);
    if (claim !== undefined) claims.push({ volume, claim });
  }
  return mapAll(claims, (claim) => claim);
}

function requiredNodeAffinity(affinity: Raw): PodSpec["nodeAffinity"] {
  const required = object(object(affinity.nodeAffinity).requiredDuringSchedulingIgnoredDuringExecution);
  return mapAll(objects(required.nodeSelectorTerms), (term) =>
    mapAll([...objects(term.matchExpressions), ...objects(term.matchFields)], slimRequirement),
  );
}

function slimRequirement(raw: Raw): Requirement {
  // An empty value is a real one: many nodes carry labels such as node-role.kubernetes.io/worker="".
  const values = Array.isArray(raw.values) ? mapAll(raw.values, (value) => scalar(value) ?? "") : NO_ITEMS;
  return { key: text(raw.key) ?? "", operator: text(raw.operator) ?? "", values };
}

function slimToleration(raw: Raw): Toleration {
  return { key: text(raw.key), operator: text(raw.operator), value: text(raw.value), effect: text(raw.effect) };
}
