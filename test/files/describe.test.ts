// What holdup makes of `kubectl describe` text, and what it must not make of it.
import { describe, expect, test } from "vitest";
import { described, look, SHOP, verdictOf, withEvents, ZOO } from "./describe-support.js";
import { read } from "./support.js";

const A_MONTH_ON = "2027-01-31T00:00:00Z";
const startOf = (text: string) => Date.parse(/^Start Time: +(.*)/m.exec(text)![1]!);
/** The same pod, started a month before its containers last did. */
const aged = (text: string) => text.replace(/^(Start Time: +).*/m, "$1Tue, 01 Dec 2026 03:00:00 +0000");

test("each pod of the zoo has the blocker that its annotation expects, where the text has the facts", async () => {
  const annotated = [...ZOO.matchAll(/^Name: +(\S+)\n(?:.+\n)*?Annotations: +expect: (\S+)/gm)];
  const { verdicts, members } = await look(ZOO);
  expect(annotated).toHaveLength(38);
  expect(verdicts).toMatchObject({
    ...Object.fromEntries(annotated.map(([, name, verdict]) => [name, verdict])),
    "no-scheduler": "none",
    finalizer: "TerminationBlocked/Unknown",
  });
  expect(members.filter(({ estimated }) => !estimated)).toEqual([]);
});

test("awkward pods: root causes, owners and containers are as JSON gave them", async () => {
  const { members, warnings } = await look(SHOP);
  const rows = members.map((each) => {
    const { workload, blocker } = each;
    return [workload.kind, workload.name, verdictOf(each), blocker?.container, blocker?.rootCause?.reason]
      .join(" ")
      .trim();
  });
  expect(rows.sort()).toEqual([
    "Deployment picky Unschedulable/NodeAffinity",
    "Job meshed TerminationBlocked/HelperRunning istio-proxy",
    "Pod from-variable CrashLoop/StartError main CommandNotFound",
    "Pod killed CrashLoop/ProbeFailed main ProbeTooEarly",
    "Pod scratch VolumeUnavailable/ClaimUnbound",
    "Pod talker CrashLoop/Exited main ConnectionFailed",
    "Pod two-configs ConfigError/SecretMissing first",
    "Pod wordy-probe Unready/ReadinessProbe main",
    "Pod wrong-path Unready/ReadinessProbe web ProbeWrongPath",
  ]);
  const wordy = members.find(({ name }) => name === "wordy-probe");
  expect(wordy?.blocker?.message).toMatch(/^Readiness probe failed: checking\scache is cold$/);
  expect(warnings).toEqual([
    expect.stringMatching(/^this is kubectl describe text.*cannot show.*kubectl get pods,events/),
  ]);
});

test("the spec is read: roles, probes, resources, selectors, tolerations and claims", async () => {
  const { pods } = await read(SHOP);
  const specOf = (name: string) => pods.find((pod) => pod.name.startsWith(name))!.spec;
  expect(specOf("wrong-path").containers).toMatchObject([
    { name: "setup", role: "init" },
    { name: "proxy", role: "sidecar" },
    { name: "helper", role: "main", readinessRound: 10 },
    { name: "web", role: "main", startupBudget: 60, readinessDelay: 3, readinessRound: 5 },
  ]);
  expect(specOf("talker").containers).toMatchObject([
    { memoryLimit: "64Mi", requests: { cpu: "10m", memory: "64Mi" } },
  ]);
  expect(specOf("wordy-probe").containers).toHaveLength(1);
  expect(specOf("scratch").claims).toMatchObject([{ claim: "scratch-tmp" }]);
  expect(specOf("picky").nodeSelector).toEqual({ disk: "ssd", zone: "a" });
  expect(specOf("picky").tolerations).toEqual([
    { key: "gpu", operator: "Equal", value: "yes", effect: "NoSchedule" },
    { key: "node.kubernetes.io/not-ready", operator: "Exists", effect: "NoExecute", tolerationSeconds: 300 },
    { key: "node.kubernetes.io/unreachable", operator: "Exists", effect: "NoExecute", tolerationSeconds: 300 },
    { key: "spot", operator: "Exists" },
  ]);
});

test("no secret of an env value, argument, annotation or probe is kept", async () => {
  expect(new Set(SHOP.match(/PLANTED-\w+/g)).size).toBe(8);
  expect(JSON.stringify([await read(SHOP), await look(SHOP)])).not.toContain("PLANTED");
});

test("an annotation counts, but not a line inside another's value", async () => {
  const talker = described("talker");
  expect((await look(talker.replace("b-token: PLANTED-short", "holdup/stuck-after: 5s"))).member.stuck).toBe(true);
  expect((await look(talker.replace("stuck-after: never", "stuck-after: 5s"))).member.stuck).toBe(false);
});

describe("events", () => {
  const refusal = "0/3 nodes are available: 3 Insufficient cpu.";
  test.each([
    [`Warning  FailedScheduling  5m (x12 over 30m)  default-scheduler  ${refusal}`, 1800],
    [`Warning  FailedScheduling  <invalid> (x2 over 2d3h)  default-scheduler  ${refusal}`, 183_600],
    [`Warning  FailedScheduling  2y1d  default-scheduler  ${refusal}`, 731 * 86_400],
    [`Warning  FailedScheduling  <unknown>  default-scheduler  ${refusal}`, 0],
    [`Warning  FailedScheduling  <unknown>                     ${refusal}`, 0],
    [`Warning FailedScheduling default-scheduler ${refusal}`, 0],
    [`Warning FailedScheduling 4m27s default-scheduler ${refusal}`, 267],
    [`2m\t\t59s\t\t8\tdefault-scheduler\t\t\tWarning\t\tFailedScheduling\t${refusal}`, 120],
  ])("%s", async (row, waited) => {
    expect(await look(withEvents(described("cpu"), row))).toMatchObject({
      waited,
      member: { blocker: { message: refusal } },
    });
  });

  test.each([
    'Warning  Failed  1m  kubelet, node-1  Error: secret "nope" not found',
    'Warning  Failed  1m  kubelet  spec.containers{main}: Error: secret "nope" not found',
    '1m  1m  1  kubelet, node-1  spec.containers{main}  Warning  Failed  Error: secret "nope" not found',
  ])("the message of a waiting container comes from: %s", async (row) => {
    const { member } = await look(withEvents(described("env-secret"), row));
    expect(member.blocker).toMatchObject({ cause: "SecretMissing", message: 'secret "nope" not found' });
  });

  test("one container's failed probe does not explain another's", async () => {
    const text = described("wrong-path").replace(/(helper:[^]*?Ready: +)True/, "$1False");
    const { member } = await look(text);
    expect(member.blocker).toMatchObject({ container: "helper", message: "", rootCause: null });
  });

  test("a line of a message that looks like a prompt does not end the table", async () => {
    const rows = [
      "Warning  Unhealthy  9m  kubelet  Readiness probe failed: curl\n  % Total    % Received",
      "Warning  Unhealthy  2s (x100 over 8m)  kubelet  Readiness probe failed: cold",
    ];
    const { member } = await look(withEvents(described("unready"), ...rows));
    expect(member.blocker?.message).toBe("Readiness probe failed: cold");
  });
});

describe("times", () => {
  test.each(["image-slow", "disk-waiter", "ready-gate", "init-slow"])(
    "%s alone is dated by its events",
    async (name) => {
      const { member, waited } = await look(described(name));
      expect(member.stuck).toBe(true);
      expect(waited).toBeGreaterThanOrEqual(600);
      expect(waited).toBeLessThan(780);
    },
  );

  test("--now says when it was printed, and ages count back from then", async () => {
    const { asOf, waited } = await look(described("cpu"), A_MONTH_ON);
    expect({ asOf, waited }).toEqual({ asOf: A_MONTH_ON, waited: 720 });
  });

  test("a paste from another day does not lengthen the waits of the first", async () => {
    const first = described("image-tag");
    const later = described("healthy").replaceAll("Thu, 31 Dec 2026", "Sun, 03 Jan 2027");
    const both = await look(`${first}$ kubectl describe pod healthy\n${later}`, "2027-01-03T03:10:00Z");
    expect(both.waited - (await look(first)).waited).toBeLessThan(60);
    expect(both.warnings[0]).toContain("printed at different times");
  });

  test("of a pod that is described twice, the newer counts", async () => {
    const mended = described("healthy")
      .replaceAll("healthy", "image-tag")
      .replaceAll("Thu, 31 Dec 2026", "Fri, 01 Jan 2027");
    const { verdict, warnings } = await look(`${mended}\`\`\`\n${described("image-tag")}`);
    expect([verdict, warnings[0]]).toEqual([
      "none",
      expect.stringContaining("zoo/image-tag is described more than once"),
    ]);
  });

  test.each([
    ["Terminating (lasts 20m)", "0s", "TerminationBlocked/Finalizer", 1200],
    ["Terminating (lasts 20m)", "30s", "TerminationBlocked/Unknown", 1200],
    ["Terminating (lasts <invalid>)", "30s", "none", 0],
  ])("%s with a grace period of %s", async (status, grace, verdict, waited) => {
    const text = described("finalizer").replace(
      /^Status:.*/m,
      `Status:  ${status}\nTermination Grace Period:  ${grace}`,
    );
    expect(await look(text)).toMatchObject({ verdict, waited, member: { state: "Terminating" } });
  });
});

describe("what the text does not show proves nothing", () => {
  test("pull secrets", async () => {
    expect((await look(described("image-auth"))).member.blocker?.facts).toEqual({
      image: "127.0.0.1:5000/private:1",
      registry: "127.0.0.1:5000",
    });
  });

  test.each(["gated", "no-scheduler"])("why %s has no node", async (name) => {
    const { member, warnings } = await look(described(name), A_MONTH_ON);
    expect(member).toMatchObject({ state: "Scheduling", blocked: false });
    expect(warnings[0]).toMatch(`no node and no events are shown for zoo/${name}`);
    const told = await look(withEvents(described(name), "Normal  CreatedWorkload  3h  kueue  Created Workload: zoo/a"));
    expect(told).toMatchObject({ verdict: "Unschedulable/Unknown", member: { stuck: false } });
  });

  test("since when an old pod has been unready", async () => {
    const failed = (age: string) =>
      withEvents(described("unready"), `Warning  Unhealthy  ${age}  kubelet  Readiness probe failed:`);
    expect(await look(failed("2s (x24 over 2m)"), A_MONTH_ON)).toMatchObject({ waited: 120, member: { stuck: false } });
    expect(await look(failed("2s (x20 over 20d)"), A_MONTH_ON)).toMatchObject({
      waited: 102,
      member: { stuck: false },
    });
    const silent = await look(withEvents(described("unready")), A_MONTH_ON);
    expect([silent.member.stuck, silent.warnings[0]]).toEqual([
      false,
      expect.stringMatching(/^no events are left for/),
    ]);
  });

  test("that a probe has never passed, once the container's start is no longer among the events", async () => {
    const { member } = await look(described("wrong-path").replace(/^ +Normal .*\n/gm, ""));
    expect(member.blocker).toMatchObject({ cause: "ReadinessProbe", rootCause: null });
  });

  test("that a port has no name, before kubectl 1.34", async () => {
    const { member } = await look(described("wrong-path").replace(/ \((?:http|metrics)\)/g, ""));
    expect(member.blocker?.rootCause?.reason).toBe("ProbeWrongPath");
    const misnamed = await look(described("wrong-path").replaceAll("(http)", "(web)"));
    expect(misnamed.member.blocker?.rootCause?.reason).toBe("ProbeWrongPort");
  });

  test("that all of an old pod's restarts are of this loop", async () => {
    const text = aged(described("crash")).replace(/(Restart Count: +)\d+/, "$150");
    const { member } = await look(
      withEvents(text, "Warning  BackOff  5s (x2 over 20s)  kubelet  Back-off restarting failed container"),
    );
    expect(member).toMatchObject({ blocker: { type: "CrashLoop" }, stuck: false });
  });

  test("that a ready pod's last restart was a moment ago", async () => {
    const healthy = described("healthy");
    const at = new Date(startOf(healthy)).toUTCString().replace("GMT", "+0000");
    const last = `    Last State:  Terminated\n      Exit Code:  1\n      Started:  ${at}\n      Finished:  ${at}\n`;
    const text = healthy.replace(
      / {4}Ready: +True\n {4}Restart Count: +0/,
      `${last}    Ready:  True\n    Restart Count:  7`,
    );
    expect((await look(withEvents(text))).verdict).toBe("none");
    const looping = withEvents(text, "Warning  BackOff  5s  kubelet  Back-off restarting failed container");
    expect((await look(looping)).verdict).toBe("CrashLoop/Exited");
  });

  test("that a pod which its probe ended is being deleted", async () => {
    const text = `${described("finalizer")}  Warning  Unhealthy  11m  kubelet  Liveness probe failed: no\n`;
    expect((await look(text)).member.state).toBe("Failed");
  });
});

test.each(["gated", "unready", "cpu"])("holdup's own Event on %s changes nothing", async (name) => {
  const own = "Warning  HoldupStuck  1m (x9 over 3h)  holdup  0 of 1 ready. It is stuck.";
  const without = withEvents(described(name));
  expect(await look(withEvents(without, own), A_MONTH_ON)).toEqual(await look(without, A_MONTH_ON));
});

test("an event says that a claim for devices cannot be created", async () => {
  const row = `Warning  FailedResourceClaimCreation  13s (x15 over 95s)  resource_claim  PodResourceClaim gpu: resource claim template "nope": resourceclaimtemplate.resource.k8s.io "nope" not found`;
  expect((await look(withEvents(described("no-scheduler"), row))).verdict).toBe("Unschedulable/DeviceClaim");
});
