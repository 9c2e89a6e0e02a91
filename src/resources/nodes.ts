import { type FieldsOf, message as table } from "../kube/codec/protobuf/message.js";
import type { Identity } from "../model/values.js";
import { builtIn } from "./shared/declaration.js";
import { conditionFields, conditionSchema, createdAtOf, METADATA, metaShape, slimCondition } from "./shared/meta.js";
import { type Infer, schema } from "./shared/schema.js";
import { share } from "./shared/share.js";
import { labels, mapAll, text, time } from "./shared/values.js";

const TAINT = table({ key: [1, "string"], value: [2, "string"], effect: [3, "string"] });
const SPEC = table({ unschedulable: [4, "bool"], taints: [5, TAINT, "list"] });
const STATUS = table({ allocatable: [2, "quantity", "map"], conditions: [4, conditionFields(4, 5), "list"] });
const FIELDS = table({ metadata: [1, METADATA], spec: [2, SPEC], status: [3, STATUS] });

const nodeSchema = schema((kit) =>
  kit.object({
    type: kit.literal("node"),
    ...metaShape(kit),
    labels: kit.labels,
    cordoned: kit.flag,
    taints: kit.list(kit.object({ key: kit.name, value: kit.name.optional(), effect: kit.name })),
    allocatable: kit.labels,
    /** The `Ready` condition. Absent while the node has not reported. */
    ready: conditionSchema(kit).optional(),
  }),
);
export type NodeRecord = Infer<typeof nodeSchema>;

export const nodes = builtIn({
  group: "",
  kind: "Node",
  plural: "nodes",
  namespaced: false,
  type: "node",
  fields: FIELDS,
  schema: nodeSchema,
  slim: slimNode,
});

function slimNode(raw: FieldsOf<typeof FIELDS>, { namespace, name, uid }: Identity): NodeRecord {
  const { metadata, spec, status } = raw;
  const ready = status?.conditions?.find((condition) => condition.type === "Ready");
  const taints = mapAll(spec?.taints, (taint) => ({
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
    deletedAt: time(metadata?.deletionTimestamp),
    labels: labels(metadata?.labels),
    cordoned: spec?.unschedulable === true,
    taints: share(taints),
    allocatable: labels(status?.allocatable),
    ready: ready && slimCondition(ready),
  };
}
