import { type FieldsOf, message as table } from "../kube/codec/protobuf/message.js";
import type { Identity } from "../model/values.js";
import { builtIn } from "./shared/declaration.js";
import { createdAtOf, METADATA, metaShape } from "./shared/meta.js";
import { type Infer, schema } from "./shared/schema.js";
import { nodeTermsSchema } from "./shared/selectors.js";
import { mapAll, scalar, text, texts, time, word } from "./shared/values.js";

const TOPOLOGY = table({
  matchLabelExpressions: [1, table({ key: [1, "string"], values: [2, "string", "list"] }), "list"],
});
const FIELDS = table({
  metadata: [1, METADATA],
  provisioner: [2, "string"],
  volumeBindingMode: [7, "string"],
  allowedTopologies: [8, TOPOLOGY, "list"],
});
const DEFAULT_MARKS = [
  "storageclass.kubernetes.io/is-default-class",
  "storageclass.beta.kubernetes.io/is-default-class",
];

const storageClassSchema = schema((kit) =>
  kit.object({
    type: kit.literal("storageClass"),
    ...metaShape(kit),
    /** Absent for a class whose volumes are made by hand. */
    provisioner: kit.name.optional(),
    isDefault: kit.flag,
    /** `volumeBindingMode` is `WaitForFirstConsumer`. */
    waitsForPod: kit.flag,
    /** The nodes for which it can make a volume. */
    allowedTopologies: nodeTermsSchema(kit),
  }),
);
export type StorageClassRecord = Infer<typeof storageClassSchema>;

export const storageClasses = builtIn({
  group: "storage.k8s.io",
  kind: "StorageClass",
  plural: "storageclasses",
  namespaced: false,
  dispensable: true,
  onDemand: true,
  type: "storageClass",
  fields: FIELDS,
  schema: storageClassSchema,
  slim: slimStorageClass,
});

function slimStorageClass(raw: FieldsOf<typeof FIELDS>, { namespace, name, uid }: Identity): StorageClassRecord {
  const { metadata, provisioner } = raw;
  return {
    type: "storageClass",
    namespace,
    name,
    uid,
    createdAt: createdAtOf({ metadata }),
    deletedAt: time(metadata?.deletionTimestamp),
    provisioner: provisioner === "kubernetes.io/no-provisioner" ? undefined : word(provisioner),
    isDefault: DEFAULT_MARKS.some((key) => scalar(metadata?.annotations?.[key]) === "true"),
    waitsForPod: raw.volumeBindingMode === "WaitForFirstConsumer",
    allowedTopologies: mapAll(raw.allowedTopologies, (term) =>
      mapAll(term.matchLabelExpressions, ({ key, values }) => ({
        key: text(key) ?? "",
        operator: "In",
        values: texts(values),
      })),
    ),
  };
}
