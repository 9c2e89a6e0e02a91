import { REPLICA_SET_FIELDS, replicaSetSpecifics } from "./replica-sets.js";
import { controller } from "./shared/controller.js";

/** The ReplicaSet's forerunner has the same fields, with the same numbers. */
export const replicationControllers = controller({
  group: "",
  kind: "ReplicationController",
  plural: "replicationcontrollers",
  workload: { shortName: "rc", needs: ["replicationcontrollers"] },
  fields: REPLICA_SET_FIELDS,
  specifics: replicaSetSpecifics,
});
