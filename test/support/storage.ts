// Claims, volumes, classes and quotas, as a user writes them. By default a claim and a volume fit each other.
import { merge } from "./merge.js";

const COMMON = { accessModes: ["ReadWriteOnce"], storageClassName: "local" };

export const asking = (storage: string) => ({ resources: { requests: { storage } } });

export function claimObject(name: string, spec: object = {}, namespace = "shop") {
  const metadata = { name, namespace };
  return { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata, spec: { ...COMMON, ...asking("2Gi"), ...spec } };
}

export function volumeObject(name: string, spec: object = {}, labels: object = {}) {
  return {
    apiVersion: "v1",
    kind: "PersistentVolume",
    metadata: { name, labels },
    spec: { ...COMMON, capacity: { storage: "2Gi" }, hostPath: { path: "/tmp" }, ...spec },
  };
}

export function classObject(name: string, rest: object = {}) {
  const provisioner = "kubernetes.io/no-provisioner";
  return merge({ apiVersion: "storage.k8s.io/v1", kind: "StorageClass", metadata: { name }, provisioner }, rest);
}

export function quotaObject(hard: object, namespace = "shop") {
  return { apiVersion: "v1", kind: "ResourceQuota", metadata: { name: "storage", namespace }, spec: { hard } };
}

export function tiedTo(node: string) {
  const matchExpressions = [{ key: "kubernetes.io/hostname", operator: "In", values: [node] }];
  return { nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions }] } } };
}
