import { type FieldsOf, message as table } from "../kube/codec/protobuf/message.js";
import { controller, type Specifics, TEMPLATE_METADATA } from "./shared/controller.js";
import { conditionFields, METADATA } from "./shared/meta.js";
import { share } from "./shared/share.js";
import { count, texts, time, word } from "./shared/values.js";

const TEMPLATE_SPEC = table({ containers: [2, table({ name: [1, "string"] }), "list"] });
const SPEC = table({
  parallelism: [1, "int"],
  completions: [2, "int"],
  template: [6, table({ metadata: [1, TEMPLATE_METADATA], spec: [2, TEMPLATE_SPEC] })],
  suspend: [10, "bool"],
  managedBy: [15, "string"],
});
const STATUS = table({
  conditions: [1, conditionFields(4, 5), "list"],
  startTime: [2, "time"],
  active: [4, "int"],
  succeeded: [5, "int"],
  failed: [6, "int"],
  ready: [9, "int"],
  failedIndexes: [10, "string"],
});
const FIELDS = table({ metadata: [1, METADATA], spec: [2, SPEC], status: [3, STATUS] });

export const jobs = controller({
  group: "batch",
  kind: "Job",
  plural: "jobs",
  workload: { needs: ["jobs"] },
  fields: FIELDS,
  specifics: jobSpecifics,
});

function jobSpecifics({ metadata, spec, status }: FieldsOf<typeof FIELDS>): Specifics {
  const containers = spec?.template?.spec?.containers?.map(({ name }) => name);
  return {
    // A Job does not report what it has observed, so it counts as up to date.
    observedGeneration: metadata?.generation,
    wanted: spec?.parallelism,
    current: status?.active,
    ready: status?.ready,
    suspended: spec?.suspend === true,
    job: {
      completions: count(spec?.completions),
      succeeded: count(status?.succeeded) ?? 0,
      failed: count(status?.failed) ?? 0,
      failedIndexes: countIndexes(status?.failedIndexes),
      startedAt: time(status?.startTime),
      managedBy: word(spec?.managedBy),
      containers: containers?.length ? share(texts(containers)) : undefined,
    },
  };
}

/** `1,3-5` is four. */
function countIndexes(ranges: unknown): number {
  if (typeof ranges !== "string") return 0;
  let total = 0;
  for (const [, first, last = first] of ranges.matchAll(/(\d{1,9})(?:-(\d{1,9}))?/g)) {
    total += Math.max(0, Number(last) - Number(first) + 1);
  }
  return total;
}
