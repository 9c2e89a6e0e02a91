import { message as table } from "../kube/codec/protobuf/message.js";
import { controller, TEMPLATE } from "./shared/controller.js";
import { conditionFields, isTrue, METADATA } from "./shared/meta.js";
import { time } from "./shared/values.js";

const SPEC = table({
  replicas: [1, "int"],
  template: [3, TEMPLATE],
  strategy: [4, table({ type: [1, "string"] })],
  paused: [7, "bool"],
});
const STATUS = table({
  observedGeneration: [1, "int"],
  replicas: [2, "int"],
  updatedReplicas: [3, "int"],
  conditions: [6, conditionFields(7, 4), "list"],
  readyReplicas: [7, "int"],
});

const UNFINISHED = new Set<unknown>([
  "NewReplicaSetCreated",
  "FoundNewReplicaSet",
  "ReplicaSetUpdated",
  "ProgressDeadlineExceeded",
]);

export const deployments = controller({
  group: "apps",
  kind: "Deployment",
  plural: "deployments",
  workload: { shortName: "deploy", needs: ["deployments", "replicasets"] },
  fields: table({ metadata: [1, METADATA], spec: [2, SPEC], status: [3, STATUS] }),
  specifics: ({ spec, status }) => ({
    observedGeneration: status?.observedGeneration,
    wanted: spec?.replicas,
    current: status?.replicas,
    ready: status?.readyReplicas,
    updated: status?.updatedReplicas,
    suspended: spec?.paused === true,
    deployment: {
      recreates: spec?.strategy?.type === "Recreate",
      rollingOut: status?.conditions?.some(({ reason }) => UNFINISHED.has(reason)) ?? false,
      unavailableSince: time(
        status?.conditions?.find((each) => each.type === "Available" && !isTrue(each))?.lastTransitionTime,
      ),
    },
  }),
});
