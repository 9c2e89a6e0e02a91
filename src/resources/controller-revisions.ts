import { type FieldsOf, message as table } from "../kube/codec/protobuf/message.js";
import type { Identity } from "../model/values.js";
import { builtIn } from "./shared/declaration.js";
import { createdAtOf, METADATA, metaShape, ownerOf } from "./shared/meta.js";
import { type Infer, schema } from "./shared/schema.js";
import { flattenTemplate } from "./shared/template.js";
import { count, text, time } from "./shared/values.js";

/** `data` is a patch that replaces the template. It is JSON even inside protobuf. */
const FIELDS = table({
  metadata: [1, METADATA],
  data: ["json", table({ spec: ["json", table({ template: ["json", "string", "map"] })] })],
  revision: ["json", "int"],
});

const revisionSchema = schema((kit) =>
  kit.object({
    type: kit.literal("revision"),
    ...metaShape(kit),
    /** `KIND/NAME` of its StatefulSet or DaemonSet. */
    of: kit.name,
    /** What its pods have as their label `controller-revision-hash`. */
    hash: kit.name,
    number: kit.count,
    template: kit.labels.optional(),
  }),
);
export type RevisionRecord = Infer<typeof revisionSchema>;

export const controllerRevisions = builtIn({
  group: "apps",
  kind: "ControllerRevision",
  plural: "controllerrevisions",
  namespaced: true,
  dispensable: true,
  onDemand: true,
  jsonOnly: true,
  type: "revision",
  fields: FIELDS,
  schema: revisionSchema,
  slim: slimRevision,
  indexes: { owner: ({ namespace, of }) => [`${namespace}/${of}`] },
});

function slimRevision(raw: FieldsOf<typeof FIELDS>, { namespace, name, uid }: Identity): RevisionRecord | undefined {
  const { metadata } = raw;
  const owner = ownerOf(metadata, namespace);
  if (owner?.kind !== "StatefulSet" && owner?.kind !== "DaemonSet") return undefined;
  return {
    type: "revision",
    namespace,
    name,
    uid,
    createdAt: createdAtOf({ metadata }),
    deletedAt: time(metadata?.deletionTimestamp),
    of: `${owner.kind}/${owner.name}`,
    hash: owner.kind === "DaemonSet" ? (text(metadata?.labels?.["controller-revision-hash"]) ?? name) : name,
    number: count(raw.revision) ?? 0,
    template: flattenTemplate(raw.data?.spec?.template),
  };
}
