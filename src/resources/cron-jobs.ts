/** A CronJob wants no pods itself, so it is no controller here: its Jobs are. */
import { type FieldsOf, message as table } from "../kube/codec/protobuf/message.js";
import type { Identity } from "../model/values.js";
import { builtIn } from "./shared/declaration.js";
import { createdAtOf, METADATA, metaShape } from "./shared/meta.js";
import { type Infer, schema } from "./shared/schema.js";
import { count, time } from "./shared/values.js";

const SPEC = table({
  suspend: [4, "bool"],
  jobTemplate: [5, table({ spec: [2, table({ ttlSecondsAfterFinished: [8, "int"] })] })],
  failedJobsHistoryLimit: [7, "int"],
});
const STATUS = table({ lastSuccessfulTime: [5, "time"] });
const FIELDS = table({ metadata: [1, METADATA], spec: [2, SPEC], status: [3, STATUS] });

const cronJobSchema = schema((kit) =>
  kit.object({
    type: kit.literal("cronJob"),
    kind: kit.literal("CronJob"),
    ...metaShape(kit),
    suspended: kit.flag,
    /** Its failed Jobs are deleted by a time to live, or by a history limit of 0. */
    removesFailedJobs: kit.flag,
    lastSuccessAt: kit.seconds.optional(),
  }),
);
export type CronJobRecord = Infer<typeof cronJobSchema>;

export const cronJobs = builtIn({
  group: "batch",
  kind: "CronJob",
  plural: "cronjobs",
  namespaced: true,
  dispensable: true,
  workload: { shortName: "cj", needs: ["jobs"] },
  type: "cronJob",
  fields: FIELDS,
  schema: cronJobSchema,
  slim: slimCronJob,
  keepsEvent: ({ reason }) => reason === "JobAlreadyActive",
});

function slimCronJob(raw: FieldsOf<typeof FIELDS>, { namespace, name, uid }: Identity): CronJobRecord {
  const { metadata, spec, status } = raw;
  const timeToLive = count(spec?.jobTemplate?.spec?.ttlSecondsAfterFinished);
  return {
    type: "cronJob",
    kind: "CronJob",
    namespace,
    name,
    uid,
    createdAt: createdAtOf(raw),
    deletedAt: time(metadata?.deletionTimestamp),
    suspended: spec?.suspend === true,
    removesFailedJobs: timeToLive !== undefined || spec?.failedJobsHistoryLimit === 0,
    lastSuccessAt: time(status?.lastSuccessfulTime),
  };
}
