/** What pods run on and with: nodes, claims, volume attachments and namespaces. */
import type { AttachmentRecord, ClaimRecord, NamespaceRecord, NodeRecord } from "../records.js";
import type { Identity } from "../../model/values.js";
import { createdAtOf, slimCondition } from "./meta.js";
import { share } from "./share.js";
import { labels, mapAll, message, object, objects, type Raw, text, texts, time, word } from "./values.js";

export function slimNode(raw: Raw, { namespace, name, uid }: Identity): NodeRecord {
  const metadata = object(raw.metadata);
  const spec = object(raw.spec);
  const status = object(raw.status);
  const ready = objects(status.conditions).find((condition) => condition.type === "Ready");
  const taints = mapAll(objects(spec.taints), (taint) => ({
    key: text(taint.key) ?? "",
    value: text(taint.value),
    effect: text(taint.effect) ?? "",
  }));
  return {
    type: "node",
    namespace,
    name,
    uid,
    createdAt: createdAtOf(raw),
    deletedAt: time(metadata.deletionTimestamp),
    labels: labels(metadata.labels),
    cordoned: spec.unschedulable === true,
    taints: share(taints),
    allocatable: labels(status.allocatable),
    ready: ready && slimCondition(ready),
  };
}

export function slimClaim(raw: Raw, { namespace, name, uid }: Identity): ClaimRecord {
  const metadata = object(raw.metadata);
  const annotations = object(metadata.annotations);
  const spec = object(raw.spec);
  return {
    type: "claim",
    namespace,
    name,
    uid,
    createdAt: createdAtOf(raw),
    deletedAt: time(metadata.deletionTimestamp),
    phase: word(object(raw.status).phase) ?? "Pending",
    accessModes: share(texts(spec.accessModes)),
    // The old annotation still wins over the field in the volume controller.
    storageClass: word(annotations["volume.beta.kubernetes.io/storage-class"] ?? spec.storageClassName),
    volume: text(spec.volumeName),
    provisioner: word(
      annotations["volume.kubernetes.io/storage-provisioner"] ??
        annotations["volume.beta.kubernetes.io/storage-provisioner"],
    ),
    selectedNode: word(annotations["volume.kubernetes.io/selected-node"]),
  };
}

export function slimAttachment(raw: Raw, { namespace, name, uid }: Identity): AttachmentRecord {
  const spec = object(raw.spec);
  const status = object(raw.status);
  return {
    type: "attachment",
    namespace,
    name,
    uid,
    createdAt: createdAtOf(raw),
    deletedAt: time(object(raw.metadata).deletionTimestamp),
    volume: text(object(spec.source).persistentVolumeName),
    node: word(spec.nodeName) ?? "",
    driver: word(spec.attacher) ?? "",
    attached: status.attached === true,
    attachError: message(object(status.attachError).message),
    detachError: message(object(status.detachError).message),
  };
}

export function slimNamespace(raw: Raw, { namespace, name, uid }: Identity): NamespaceRecord {
  const metadata = object(raw.metadata);
  return {
    type: "namespace",
    namespace,
    name,
    uid,
    createdAt: createdAtOf(raw),
    deletedAt: time(metadata.deletionTimestamp),
    labels: labels(metadata.labels),
  };
}
