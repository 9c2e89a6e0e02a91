import { expect, test } from "vitest";
import { diagnoseAbsence, explainRefusal } from "../../src/diagnose/index.js";
import type { Absence } from "../../src/model/diagnosis.js";

const absence: Absence = {
  controller: { kind: "Job", namespace: "shop", name: "report" },
  name: "report-*",
  count: 2,
  labels: {},
  annotations: {},
};
const QUOTA =
  'pods "a" is forbidden: exceeded quota: team, requested: cpu=2,pods=1, used: cpu=9,pods=3, limited: cpu=10,pods=3';

test("an absence that nothing explains is a wait, after any pause that the controller is entitled to", () => {
  expect(diagnoseAbsence(absence, 100, 219, 120)).toEqual({ state: "Missing", recheckAt: 220 });
  expect(diagnoseAbsence({ ...absence, excusedUntil: 400 }, 100, 300, 120)).toEqual({
    state: "Missing",
    recheckAt: 520,
  });
  expect(diagnoseAbsence(absence, 100, 220, 120).finding).toMatchObject({
    since: 100,
    blocker: { cause: "NoPodCreated", command: "kubectl describe job report -n shop" },
  });
});

test("a refusal blocks at once, and blames the quota", () => {
  expect(diagnoseAbsence({ ...absence, refusal: { message: QUOTA, since: 101 } }, 100, 102, 120).finding).toMatchObject(
    {
      since: 101,
      blocker: {
        cause: "QuotaExceeded",
        message: QUOTA,
        facts: { quota: "team", requested: "cpu=2,pods=1", limited: "cpu=10,pods=3" },
      },
      culprits: [{ kind: "quota", namespace: "shop", name: "team" }],
    },
  );
});

test("an operator's own verdict on a spec is not read as the API server's", () => {
  const refusal = { message: QUOTA, since: 100, invalidSpec: true };
  expect(diagnoseAbsence({ ...absence, refusal }, 100, 100, 120).finding?.blocker.cause).toBe("InvalidSpec");
});

test("a Pod Security refusal lists the checks that failed", () => {
  const message =
    'violates PodSecurity "baseline:latest": host namespaces (hostNetwork=true), privileged (container "a" must not set x, y)';
  expect(explainRefusal(message, "shop").facts).toEqual({
    level: "baseline:latest",
    violations: "host namespaces, privileged",
  });
});

test.each([
  [
    QUOTA,
    "The pod cannot be created: it would exceed quota team (cpu: 2 more wanted, 9 of 10 in use; pods: 1 more wanted, 3 of 3 in use).",
  ],
  [
    "failed quota: team: must specify limits.cpu for: a,b; limits.memory for: a",
    "The pod cannot be created: quota team requires every container to set limits.cpu and limits.memory.",
  ],
  [
    'admission webhook "w" denied the request: \n\nlabel team\n  is required.',
    "The pod cannot be created: webhook w denies it (label team is required).",
  ],
  [
    `pods "a" is forbidden: ${"x".repeat(999)}`,
    `The pod cannot be created: the API server forbids it (${"x".repeat(160)}...).`,
  ],
  ["Error creating: ", "The pod cannot be created: the request fails."],
  [
    "maximum cpu usage per Container is 2, but limit is 4",
    "The pod cannot be created: it is outside the namespace's limit range (maximum cpu usage per Container is 2).",
  ],
  [
    'Pod "a" is invalid: [spec.containers[0].name: Required value, x]',
    "The pod cannot be created: spec.containers[0].name is not valid.",
  ],
  [
    'looking up service account shop/ci: serviceaccount "ci" not found',
    "The pod cannot be created: service account ci does not exist.",
  ],
  [
    "create Claim data-db-0 for Pod db-0 in StatefulSet db failed error: exceeded quota: disks",
    "The pod's claim data-db-0 cannot be created: it would exceed quota disks.",
  ],
])("%s", (message, summary) => {
  expect(explainRefusal(message, "shop").summary).toBe(summary);
});
