import { type FieldsOf, message as table } from "../kube/codec/protobuf/message.js";
import type { Identity } from "../model/values.js";
import { builtIn, everyEvent } from "./shared/declaration.js";
import { CONDITION_TIMES, createdAtOf, METADATA, metaShape } from "./shared/meta.js";
import { type Infer, schema } from "./shared/schema.js";
import { share } from "./shared/share.js";
import { NO_FIELDS, text, texts, time, word } from "./shared/values.js";

const SPEC = table({ accessModes: [1, "string", "list"], volumeName: [3, "string"], storageClassName: [5, "string"] });
const STATUS = table({ phase: [1, "string"], conditions: CONDITION_TIMES });
const FIELDS = table({ metadata: [1, METADATA], spec: [2, SPEC], status: [3, STATUS] });

const claimSchema = schema((kit) =>
  kit.object({
    type: kit.literal("claim"),
    ...metaShape(kit),
    phase: kit.name,
    accessModes: kit.names,
    storageClass: kit.name.optional(),
    volume: kit.name.optional(),
    /** From the annotations that the volume controller and the scheduler write. */
    provisioner: kit.name.optional(),
    selectedNode: kit.name.optional(),
  }),
);
export type ClaimRecord = Infer<typeof claimSchema>;

export const claims = builtIn({
  group: "",
  kind: "PersistentVolumeClaim",
  plural: "persistentvolumeclaims",
  namespaced: true,
  type: "claim",
  fields: FIELDS,
  schema: claimSchema,
  slim: slimClaim,
  keepsEvent: everyEvent,
});

function slimClaim(raw: FieldsOf<typeof FIELDS>, { namespace, name, uid }: Identity): ClaimRecord {
  const { metadata, spec, status } = raw;
  const annotations = metadata?.annotations ?? NO_FIELDS;
  return {
    type: "claim",
    namespace,
    name,
    uid,
    createdAt: createdAtOf(raw),
    deletedAt: time(metadata?.deletionTimestamp),
    phase: word(status?.phase) ?? "Pending",
    accessModes: share(texts(spec?.accessModes)),
    // The old annotation still wins over the field in the volume controller.
    storageClass: word(annotations["volume.beta.kubernetes.io/storage-class"] ?? spec?.storageClassName),
    volume: text(spec?.volumeName),
    provisioner: word(
      annotations["volume.kubernetes.io/storage-provisioner"] ??
        annotations["volume.beta.kubernetes.io/storage-provisioner"],
    ),
    selectedNode: word(annotations["volume.kubernetes.io/selected-node"]),
  };
}
