import { type FieldsOf, message as table } from "../kube/codec/protobuf/message.js";
import { controller, type Specifics, TEMPLATE } from "./shared/controller.js";
import { conditionFields, METADATA } from "./shared/meta.js";

const SPEC = table({ replicas: [1, "int"], template: [3, TEMPLATE] });
const STATUS = table({
  replicas: [1, "int"],
  observedGeneration: [3, "int"],
  readyReplicas: [4, "int"],
  conditions: [6, conditionFields(3, 4), "list"],
});
export const REPLICA_SET_FIELDS = table({ metadata: [1, METADATA], spec: [2, SPEC], status: [3, STATUS] });

export const replicaSets = controller({
  group: "apps",
  kind: "ReplicaSet",
  plural: "replicasets",
  workload: { shortName: "rs", needs: ["replicasets"] },
  fields: REPLICA_SET_FIELDS,
  specifics: replicaSetSpecifics,
});

export function replicaSetSpecifics({ spec, status }: FieldsOf<typeof REPLICA_SET_FIELDS>): Specifics {
  return {
    observedGeneration: status?.observedGeneration,
    wanted: spec?.replicas,
    current: status?.replicas,
    ready: status?.readyReplicas,
  };
}
