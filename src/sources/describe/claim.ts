/** A described volume claim. Its events say why it is not bound, which those of its pod do not. */
import type { Seconds } from "../../model/values.js";
import { madeUpUid } from "../../resources/shared/meta.js";
import type { Raw } from "../../resources/shared/values.js";
import { earliest, firstTimes } from "./conditions.js";
import { eventObjects, rowsOf } from "./events.js";
import { annotationsOf, find, valueOf } from "./fields.js";
import type { Description } from "./outline.js";

const ACCESS_MODES = new Map([
  ["RWO", "ReadWriteOnce"],
  ["ROX", "ReadOnlyMany"],
  ["RWX", "ReadWriteMany"],
  ["RWOP", "ReadWriteOncePod"],
]);

/** The claim first, then its events. What an unbound claim asks for is not printed, and so is left out. */
export function claimObjects({ name = "", fields, events }: Description, now: Seconds): Raw[] {
  const kind = "PersistentVolumeClaim";
  const namespace = valueOf(fields, "Namespace") ?? "default";
  const uid = madeUpUid(kind, namespace, name);
  const rows = rowsOf(events ?? []);
  const [status, volumeName] = [valueOf(fields, "Status"), valueOf(fields, "Volume")];
  const isDeleted = status?.startsWith("Terminating") === true;
  const claim = {
    apiVersion: "v1",
    kind,
    metadata: {
      ...{ namespace, name, uid },
      annotations: annotationsOf(find(fields, "Annotations")),
      creationTimestamp: earliest([now, ...firstTimes(rows, now)]),
      deletionTimestamp: isDeleted ? now : undefined,
    },
    spec: {
      volumeName,
      storageClassName: valueOf(fields, "StorageClass"),
      accessModes: valueOf(fields, "Access Modes")
        ?.split(",")
        .flatMap((mode) => ACCESS_MODES.get(mode) ?? []),
    },
    status: { phase: isDeleted ? (volumeName ? "Bound" : "Pending") : status },
  };
  return [claim, ...eventObjects(rows, { kind, namespace, name, uid }, now, now)];
}
