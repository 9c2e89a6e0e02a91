import { type FieldsOf, message as table } from "../kube/codec/protobuf/message.js";
import type { Identity } from "../model/values.js";
import { builtIn } from "./shared/declaration.js";
import { createdAtOf, METADATA, metaShape } from "./shared/meta.js";
import { type Infer, schema } from "./shared/schema.js";
import { stringMap, texts, time } from "./shared/values.js";

const FIELDS = table({
  metadata: [1, METADATA],
  spec: [2, table({ scopes: [2, "string", "list"], scopeSelector: [3, table({})] })],
  status: [3, table({ hard: [1, "quantity", "map"], used: [2, "quantity", "map"] })],
});

const quotaSchema = schema((kit) =>
  kit.object({
    type: kit.literal("quota"),
    ...metaShape(kit),
    hard: kit.labels,
    used: kit.labels,
    /** It counts only some of the namespace's objects. */
    scoped: kit.flag.optional(),
  }),
);
export type QuotaRecord = Infer<typeof quotaSchema>;

export const resourceQuotas = builtIn({
  group: "",
  kind: "ResourceQuota",
  plural: "resourcequotas",
  namespaced: true,
  dispensable: true,
  onDemand: true,
  type: "quota",
  fields: FIELDS,
  schema: quotaSchema,
  slim: slimQuota,
  indexes: { namespace: ({ namespace }) => [namespace] },
});

function slimQuota(raw: FieldsOf<typeof FIELDS>, { namespace, name, uid }: Identity): QuotaRecord {
  const { metadata, spec, status } = raw;
  return {
    type: "quota",
    namespace,
    name,
    uid,
    createdAt: createdAtOf({ metadata }),
    deletedAt: time(metadata?.deletionTimestamp),
    hard: stringMap(status?.hard),
    used: stringMap(status?.used),
    scoped: texts(spec?.scopes).length > 0 || spec?.scopeSelector !== undefined,
  };
}
