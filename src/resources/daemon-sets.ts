import { message as table } from "../kube/codec/protobuf/message.js";
import { controller, TEMPLATE } from "./shared/controller.js";
import { conditionFields, METADATA } from "./shared/meta.js";
import { count } from "./shared/values.js";

const SPEC = table({ template: [2, TEMPLATE], updateStrategy: [3, table({ type: [1, "string"] })] });
const STATUS = table({
  currentNumberScheduled: [1, "int"],
  desiredNumberScheduled: [3, "int"],
  numberReady: [4, "int"],
  observedGeneration: [5, "int"],
  updatedNumberScheduled: [6, "int"],
  conditions: [10, conditionFields(3, 4), "list"],
});

export const daemonSets = controller({
  group: "apps",
  kind: "DaemonSet",
  plural: "daemonsets",
  workload: { shortName: "ds", needs: ["daemonsets"] },
  fields: table({ metadata: [1, METADATA], spec: [2, SPEC], status: [3, STATUS] }),
  specifics: ({ spec, status }) => ({
    observedGeneration: status?.observedGeneration,
    wanted: count(status?.desiredNumberScheduled) ?? 0,
    current: status?.currentNumberScheduled,
    ready: status?.numberReady,
    updated: status?.updatedNumberScheduled,
    updatesOnDelete: spec?.updateStrategy?.type === "OnDelete",
  }),
});
