/**
 * The protobuf fields that the slimmers read, by their JSON names; the numbers are from k8s.io/api's generated.proto
 * files. All else (env, managed fields, a controller's pod spec) is stepped over without being decoded.
 * A slimmer that reads a new field needs a row here, and a recorded object that has it.
 */
import { type Message, message } from "../kube/codec/protobuf/message.js";

/** For a message of which only its presence matters. */
const PRESENT = message({});
const NAMED = message({ name: [1, "string"] });

const OWNER = message({
  kind: [1, "string"],
  name: [3, "string"],
  uid: [4, "string"],
  apiVersion: [5, "string"],
  controller: [6, "bool"],
});

const METADATA = message({
  name: [1, "string"],
  namespace: [3, "string"],
  uid: [5, "string"],
  resourceVersion: [6, "string"],
  generation: [7, "int"],
  creationTimestamp: [8, "time"],
  deletionTimestamp: [9, "time"],
  deletionGracePeriodSeconds: [10, "int"],
  labels: [11, "string", "map"],
  annotations: [12, "string", "map"],
  ownerReferences: [13, OWNER, "list"],
  finalizers: [14, "string", "list"],
});

const resource = (spec: Message, status: Message): Message =>
  message({ metadata: [1, METADATA], spec: [2, spec], status: [3, status] });

/** Each kind numbers these differently. The message always follows the reason. */
const condition = (lastTransitionTime: number, reason: number): Message =>
  message({
    type: [1, "string"],
    status: [2, "string"],
    lastTransitionTime: [lastTransitionTime, "time"],
    reason: [reason, "string"],
    message: [reason + 1, "string"],
  });

const PROBE = message({
  initialDelaySeconds: [2, "int"],
  periodSeconds: [4, "int"],
  successThreshold: [5, "int"],
  failureThreshold: [6, "int"],
});

const CONTAINER = message({
  name: [1, "string"],
  image: [2, "string"],
  // Never decoded or kept: a "$(" in the first shows that the program in a start error came from a variable.
  command: [3, "bytes", "list"],
  args: [4, "bytes", "list"],
  resources: [8, message({ limits: [1, "quantity", "map"], requests: [2, "quantity", "map"] })],
  readinessProbe: [11, PROBE],
  lifecycle: [12, message({ postStart: [1, PRESENT] })],
  startupProbe: [22, PROBE],
  restartPolicy: [24, "string"],
});

const VOLUME_SOURCE = message({
  persistentVolumeClaim: [10, message({ claimName: [1, "string"] })],
  ephemeral: [29, PRESENT],
});

const REQUIREMENT = message({ key: [1, "string"], operator: [2, "string"], values: [3, "string", "list"] });
const TERM = message({ matchExpressions: [1, REQUIREMENT, "list"], matchFields: [2, REQUIREMENT, "list"] });
const NODE_AFFINITY = message({
  requiredDuringSchedulingIgnoredDuringExecution: [1, message({ nodeSelectorTerms: [1, TERM, "list"] })],
});
const TOLERATION = message({
  key: [1, "string"],
  operator: [2, "string"],
  value: [3, "string"],
  effect: [4, "string"],
});

const POD_SPEC = message({
  volumes: [1, message({ name: [1, "string"], volumeSource: [2, VOLUME_SOURCE, "inline"] }), "list"],
  containers: [2, CONTAINER, "list"],
  restartPolicy: [3, "string"],
  nodeSelector: [7, "string", "map"],
  nodeName: [10, "string"],
  imagePullSecrets: [15, NAMED, "list"],
  affinity: [18, message({ nodeAffinity: [1, NODE_AFFINITY] })],
  schedulerName: [19, "string"],
  initContainers: [20, CONTAINER, "list"],
  tolerations: [22, TOLERATION, "list"],
  readinessGates: [28, message({ conditionType: [1, "string"] }), "list"],
  runtimeClassName: [29, "string"],
  schedulingGates: [38, NAMED, "list"],
  resourceClaims: [39, message({ name: [1, "string"], resourceClaimName: [3, "string"] }), "list"],
});

const TERMINATED = message({
  exitCode: [1, "int"],
  reason: [3, "string"],
  message: [4, "string"],
  startedAt: [5, "time"],
  finishedAt: [6, "time"],
});

const CONTAINER_STATE = message({
  waiting: [1, message({ reason: [1, "string"], message: [2, "string"] })],
  running: [2, message({ startedAt: [1, "time"] })],
  terminated: [3, TERMINATED],
});

const CONTAINER_STATUS = message({
  name: [1, "string"],
  state: [2, CONTAINER_STATE],
  lastState: [3, CONTAINER_STATE],
  ready: [4, "bool"],
  restartCount: [5, "int"],
  started: [9, "bool"],
});

const POD_STATUS = message({
  phase: [1, "string"],
  conditions: [2, condition(4, 5), "list"],
  message: [3, "string"],
  reason: [4, "string"],
  startTime: [7, "time"],
  containerStatuses: [8, CONTAINER_STATUS, "list"],
  initContainerStatuses: [10, CONTAINER_STATUS, "list"],
  nominatedNodeName: [11, "string"],
});

const REFERENCE = message({
  kind: [1, "string"],
  namespace: [2, "string"],
  name: [3, "string"],
  uid: [4, "string"],
  fieldPath: [7, "string"],
});

const EVENT = message({
  metadata: [1, METADATA],
  involvedObject: [2, REFERENCE],
  reason: [3, "string"],
  message: [4, "string"],
  firstTimestamp: [6, "time"],
  lastTimestamp: [7, "time"],
  count: [8, "int"],
  type: [9, "string"],
  eventTime: [10, "time"],
  series: [11, message({ count: [1, "int"], lastObservedTime: [2, "time"] })],
});

const TAINT = message({ key: [1, "string"], value: [2, "string"], effect: [3, "string"] });
const NODE = resource(
  message({ unschedulable: [4, "bool"], taints: [5, TAINT, "list"] }),
  message({ allocatable: [2, "quantity", "map"], conditions: [4, condition(4, 5), "list"] }),
);

const CLAIM = resource(
  message({ accessModes: [1, "string", "list"], volumeName: [3, "string"], storageClassName: [5, "string"] }),
  message({ phase: [1, "string"] }),
);

const VOLUME_ERROR = message({ message: [2, "string"] });
const ATTACHMENT = resource(
  message({
    attacher: [1, "string"],
    source: [2, message({ persistentVolumeName: [1, "string"] })],
    nodeName: [3, "string"],
  }),
  message({ attached: [1, "bool"], attachError: [3, VOLUME_ERROR], detachError: [4, VOLUME_ERROR] }),
);

const TEMPLATE_METADATA = message({ labels: [11, "string", "map"], annotations: [12, "string", "map"] });
const TEMPLATE = message({ metadata: [1, TEMPLATE_METADATA] });

const DEPLOYMENT = resource(
  message({ replicas: [1, "int"], template: [3, TEMPLATE], paused: [7, "bool"] }),
  message({
    observedGeneration: [1, "int"],
    replicas: [2, "int"],
    updatedReplicas: [3, "int"],
    conditions: [6, condition(7, 4), "list"],
    readyReplicas: [7, "int"],
  }),
);

/** A ReplicationController has the same numbers. */
const REPLICA_SET = resource(
  message({ replicas: [1, "int"], template: [3, TEMPLATE] }),
  message({
    replicas: [1, "int"],
    observedGeneration: [3, "int"],
    readyReplicas: [4, "int"],
    conditions: [6, condition(3, 4), "list"],
  }),
);

const STATEFUL_SET = resource(
  message({
    replicas: [1, "int"],
    template: [3, TEMPLATE],
    podManagementPolicy: [6, "string"],
    updateStrategy: [7, message({ type: [1, "string"], rollingUpdate: [2, message({ partition: [1, "int"] })] })],
    minReadySeconds: [9, "int"],
    ordinals: [11, message({ start: [1, "int"] })],
  }),
  message({
    observedGeneration: [1, "int"],
    replicas: [2, "int"],
    readyReplicas: [3, "int"],
    updatedReplicas: [5, "int"],
    updateRevision: [7, "string"],
    conditions: [10, condition(3, 4), "list"],
  }),
);

const DAEMON_SET = resource(
  message({ template: [2, TEMPLATE], updateStrategy: [3, message({ type: [1, "string"] })] }),
  message({
    currentNumberScheduled: [1, "int"],
    desiredNumberScheduled: [3, "int"],
    numberReady: [4, "int"],
    observedGeneration: [5, "int"],
    updatedNumberScheduled: [6, "int"],
    conditions: [10, condition(3, 4), "list"],
  }),
);

const JOB = resource(
  message({
    parallelism: [1, "int"],
    completions: [2, "int"],
    template: [
      6,
      message({ metadata: [1, TEMPLATE_METADATA], spec: [2, message({ containers: [2, NAMED, "list"] })] }),
    ],
    suspend: [10, "bool"],
    managedBy: [15, "string"],
  }),
  message({
    conditions: [1, condition(4, 5), "list"],
    startTime: [2, "time"],
    active: [4, "int"],
    succeeded: [5, "int"],
    failed: [6, "int"],
    ready: [9, "int"],
    failedIndexes: [10, "string"],
  }),
);

const CRON_JOB = resource(
  message({
    suspend: [4, "bool"],
    jobTemplate: [5, message({ spec: [2, message({ ttlSecondsAfterFinished: [8, "int"] })] })],
    failedJobsHistoryLimit: [7, "int"],
  }),
  message({ lastSuccessfulTime: [5, "time"] }),
);

/** By resource. */
export const WANTED_FIELDS: ReadonlyMap<string, Message> = new Map([
  ["pods", resource(POD_SPEC, POD_STATUS)],
  ["events", EVENT],
  ["nodes", NODE],
  ["persistentvolumeclaims", CLAIM],
  ["volumeattachments", ATTACHMENT],
  ["deployments", DEPLOYMENT],
  ["replicasets", REPLICA_SET],
  ["replicationcontrollers", REPLICA_SET],
  ["statefulsets", STATEFUL_SET],
  ["daemonsets", DAEMON_SET],
  ["jobs", JOB],
  ["cronjobs", CRON_JOB],
  ["namespaces", message({ metadata: [1, METADATA] })],
]);
