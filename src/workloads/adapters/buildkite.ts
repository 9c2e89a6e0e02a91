import type { Adapter } from "./adapter.js";

const STEP = {
  match: ["buildkite.com/job-uuid"],
  group: "buildkite.com",
  roleFrom: ["buildkite.com/step-key"],
  linkFrom: ["buildkite.com/job-url", "buildkite.com/build-url"],
};

/** Each step is a Job with a name of its own. Older controllers do not name the pipeline, only the queue. */
export const buildkite: Adapter = {
  groupings: [
    { ...STEP, kind: "BuildkitePipeline", nameFrom: ["buildkite.com/pipeline-slug"] },
    { ...STEP, kind: "BuildkiteQueue", nameFrom: ["tag.buildkite.com/queue"] },
  ],
  reportsFailures: true,
};
