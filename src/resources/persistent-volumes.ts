import { type FieldsOf, message as table } from "../kube/codec/protobuf/message.js";
import type { Identity } from "../model/values.js";
import { builtIn } from "./shared/declaration.js";
import { createdAtOf, METADATA, metaShape } from "./shared/meta.js";
import { type Infer, schema } from "./shared/schema.js";
import { NODE_SELECTOR, nodeTermsSchema, slimNodeSelector } from "./shared/selectors.js";
import { share } from "./shared/share.js";
import { labels, scalar, text, texts, time, word } from "./shared/values.js";

const SPEC = table({
  capacity: [1, "quantity", "map"],
  accessModes: [3, "string", "list"],
  claimRef: [4, table({ namespace: [2, "string"], name: [3, "string"], uid: [4, "string"] })],
  persistentVolumeReclaimPolicy: [5, "string"],
  storageClassName: [6, "string"],
  volumeMode: [8, "string"],
  nodeAffinity: [9, table({ required: [1, NODE_SELECTOR] })],
  volumeAttributesClassName: [10, "string"],
});
const FIELDS = table({ metadata: [1, METADATA], spec: [2, SPEC], status: [3, table({ phase: [1, "string"] })] });

const volumeSchema = schema((kit) =>
  kit.object({
    type: kit.literal("volume"),
    ...metaShape(kit),
    labels: kit.labels,
    phase: kit.name,
    capacity: kit.name.optional(),
    accessModes: kit.names,
    storageClass: kit.name.optional(),
    volumeMode: kit.name,
    attributesClass: kit.name.optional(),
    reclaimPolicy: kit.name.optional(),
    /** The claim that has it, had it, or for which it is reserved. */
    claim: kit.object({ namespace: kit.name, name: kit.name, uid: kit.name.optional() }).optional(),
    nodeAffinity: nodeTermsSchema(kit),
  }),
);
export type VolumeRecord = Infer<typeof volumeSchema>;

export const persistentVolumes = builtIn({
  group: "",
  kind: "PersistentVolume",
  plural: "persistentvolumes",
  namespaced: false,
  dispensable: true,
  onDemand: true,
  type: "volume",
  fields: FIELDS,
  schema: volumeSchema,
  slim: slimVolume,
});

function slimVolume(raw: FieldsOf<typeof FIELDS>, { namespace, name, uid }: Identity): VolumeRecord {
  const { metadata, spec, status } = raw;
  const claim = text(spec?.claimRef?.name);
  return {
    type: "volume",
    namespace,
    name,
    uid,
    createdAt: createdAtOf({ metadata }),
    deletedAt: time(metadata?.deletionTimestamp),
    labels: labels(metadata?.labels),
    phase: word(status?.phase) ?? "Pending",
    capacity: word(scalar(spec?.capacity?.storage)),
    accessModes: share(texts(spec?.accessModes)),
    // The old annotation still wins over the field in the volume controller.
    storageClass: word(metadata?.annotations?.["volume.beta.kubernetes.io/storage-class"] ?? spec?.storageClassName),
    volumeMode: word(spec?.volumeMode) ?? "Filesystem",
    attributesClass: word(spec?.volumeAttributesClassName),
    reclaimPolicy: word(spec?.persistentVolumeReclaimPolicy),
    claim:
      claim === undefined
        ? undefined
        : { namespace: word(spec?.claimRef?.namespace) ?? "", name: claim, uid: text(spec?.claimRef?.uid) },
    nodeAffinity: share(slimNodeSelector(spec?.nodeAffinity?.required)),
  };
}
