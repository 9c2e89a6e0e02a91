import { type FieldsOf, message as table } from "../kube/codec/protobuf/message.js";
import type { Identity } from "../model/values.js";
import { builtIn, everyEvent } from "./shared/declaration.js";
import { CONDITION_TIMES, createdAtOf, METADATA, metaShape } from "./shared/meta.js";
import { type Infer, schema } from "./shared/schema.js";
import { LABEL_SELECTOR, requirementSchema, slimLabelSelector } from "./shared/selectors.js";
import { share } from "./shared/share.js";
import { NO_FIELDS, scalar, text, texts, time, word } from "./shared/values.js";

const SPEC = table({
  accessModes: [1, "string", "list"],
  resources: [2, table({ requests: [2, "quantity", "map"] })],
  volumeName: [3, "string"],
  selector: [4, LABEL_SELECTOR],
  storageClassName: [5, "string"],
  volumeMode: [6, "string"],
  volumeAttributesClassName: [9, "string"],
});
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
    /** What else a volume must offer. Kept only while the claim is pending, and absent from older recordings. */
    request: kit
      .object({
        storage: kit.name,
        volumeMode: kit.name,
        selector: kit.list(requirementSchema(kit)).optional(),
        attributesClass: kit.name.optional(),
        /** Its class is unset, so it takes the default one. A class of "" refuses that. */
        takesDefault: kit.flag,
      })
      .optional(),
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
  const phase = word(status?.phase) ?? "Pending";
  // The old annotation still wins over the field in the volume controller.
  const storageClass = annotations["volume.beta.kubernetes.io/storage-class"] ?? spec?.storageClassName;
  // The controller writes this annotation a moment before the phase.
  const isPending = phase === "Pending" && annotations["pv.kubernetes.io/bind-completed"] === undefined;
  return {
    type: "claim",
    namespace,
    name,
    uid,
    createdAt: createdAtOf(raw),
    deletedAt: time(metadata?.deletionTimestamp),
    phase,
    accessModes: share(texts(spec?.accessModes)),
    storageClass: word(storageClass),
    volume: text(spec?.volumeName),
    provisioner: word(
      annotations["volume.kubernetes.io/storage-provisioner"] ??
        annotations["volume.beta.kubernetes.io/storage-provisioner"],
    ),
    selectedNode: word(annotations["volume.kubernetes.io/selected-node"]),
    request: isPending ? slimRequest(spec, typeof storageClass !== "string") : undefined,
  };
}

function slimRequest(spec: FieldsOf<typeof SPEC> | undefined, takesDefault: boolean): ClaimRecord["request"] {
  const storage = text(scalar(spec?.resources?.requests?.storage));
  if (storage === undefined) return undefined;
  return share({
    storage,
    volumeMode: text(spec?.volumeMode) ?? "Filesystem",
    selector: slimLabelSelector(spec?.selector),
    attributesClass: text(spec?.volumeAttributesClassName),
    takesDefault,
  });
}
