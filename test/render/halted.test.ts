import { expect, test } from "vitest";
import { serve } from "../serve/support.js";
import { job, jobFails } from "../support/jobs.js";
import { newPod, pullFails, ready } from "../support/objects.js";
import { rig } from "../support/rig.js";

function afterDeadline() {
  const owner = job("train");
  const pod = pullFails(newPod("train-a", { owner }));
  const world = rig([owner, pod, ready(newPod("fine", { namespace: "search" }))]).at(100);
  return world
    .put(jobFails(owner, 100, "DeadlineExceeded"))
    .delete(pod)
    .at(1000);
}

test("a dead Job shows in the table, on the page and in the metrics, though it has no member", async () => {
  const { text, names } = await serve(afterDeadline());
  expect(await text("/members?attention=true&format=wide")).toBe(
    [
      "Job shop/train failed 15m ago: DeadlineExceeded, after ImagePullBackOff/NotFound",
      "  └ It has failed. It was stopped at its deadline. Image registry.example.com/app:1 cannot be pulled: the registry has no such image or tag.",
      "    Hint: Correct the image's name or tag, or push it.",
      "    $ kubectl describe job train -n shop",
      "",
      "No members found as of 2026-03-09T00:16:40Z.",
      "1 workload has failed or halted.",
      "",
    ].join("\n"),
  );
  expect(await text("/")).toMatch(/<h1>1 workload has failed<[^]*Failed 15m[^]*no such image[^]*describe job train/);
  expect(await names("/workloads?failed=true")).toEqual(["train"]);
  const labels = 'namespace="shop",workload_kind="Job",workload="train"';
  expect((await text("/metrics")).match(/^holdup_workload_fail.*/gm)).toEqual([
    `holdup_workload_failed{${labels},reason="DeadlineExceeded"} 1`,
    `holdup_workload_failed_seconds{${labels}} 900`,
    `holdup_workload_failure_witnessed{${labels}} 1`,
    `holdup_workload_failure_blocker{${labels},blocker="ImagePullBackOff",cause="NotFound"} 1`,
  ]);
});

test("it is told only to those who ask about it, and may see it", () => {
  const { model } = afterDeadline();
  const totals = [
    { target: { kind: "job", name: "train" } },
    { cause: ["NotFound" as const] },
    { target: { kind: "deploy", name: "train" } },
    { namespace: ["search"] },
    { visible: new Set(["search"]) },
    { node: ["node-1"] },
  ].map((query) => model.halted(query).haltedTotal);
  expect(totals).toEqual([1, 1, 0, 0, 0, 0]);
});
