import { type FieldsOf, message as table } from "../kube/codec/protobuf/message.js";
import type { Identity } from "../model/values.js";
import { builtIn } from "./shared/declaration.js";
import { CONDITION_TIMES, createdAtOf, METADATA, metaShape } from "./shared/meta.js";
import { type Infer, schema } from "./shared/schema.js";
import { labels, time } from "./shared/values.js";

const FIELDS = table({ metadata: [1, METADATA], status: ["json", table({ conditions: CONDITION_TIMES })] });

const namespaceSchema = schema((kit) =>
  kit.object({ type: kit.literal("namespace"), ...metaShape(kit), labels: kit.labels }),
);
export type NamespaceRecord = Infer<typeof namespaceSchema>;

export const namespaces = builtIn({
  group: "",
  kind: "Namespace",
  plural: "namespaces",
  namespaced: false,
  onlyForLabels: true,
  type: "namespace",
  fields: FIELDS,
  schema: namespaceSchema,
  slim: slimNamespace,
});

function slimNamespace(raw: FieldsOf<typeof FIELDS>, { namespace, name, uid }: Identity): NamespaceRecord {
  const { metadata } = raw;
  return {
    type: "namespace",
    namespace,
    name,
    uid,
    createdAt: createdAtOf(raw),
    deletedAt: time(metadata?.deletionTimestamp),
    labels: labels(metadata?.labels),
  };
}
