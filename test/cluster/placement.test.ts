// Stories of pods that no node takes, with an expert's answers. Each kind of fix command is run as holdup gives it.
// The tests run in order, on one cluster: first with two added nodes that have no kubelet, then with node-1 alone.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { V1Deployment, V1Node, V1PodSpec } from "@kubernetes/client-node";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import type { Member } from "../../src/model/answers.js";
import { type Daemon, eventually, holdup, startDaemon } from "../support/daemon.js";
import { apply, createNamespace, IMAGE, kubectl, run } from "../support/lab.js";
import { merge } from "../support/merge.js";
import { membersOf, readLab } from "./expectations.js";

const story = (name: string) => parseAllDocuments(readLab(`stories/${name}.yaml`)).map((document) => document.toJS());
const [GPU_NODE, FINETUNE] = story("gpu-taint");
const [BIG_NODE, WAREHOUSE] = story("big-node-cordoned");
const [TYPO] = story("selector-typo");
const [HOG, HUGE] = story("capacity");
const [FULL] = story("capacity-2");
const [URGENT_CLASS, URGENT] = story("preemption");

const scratch = mkdtempSync(join(tmpdir(), "holdup-placement-"));
const SERVE = ["serve", "--slow-after", "5s", "--state-file", join(scratch, "state")];
let daemon: Daemon;

function deployment(namespace: string, name: string, spec: Partial<V1PodSpec>): V1Deployment {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: [{ name: "app", image: IMAGE }], ...spec } };
  const metadata = { namespace, name };
  return { apiVersion: "apps/v1", kind: "Deployment", metadata, spec: { selector: { matchLabels: labels }, template } };
}

/** Waits until the workload has a pod with this root cause. */
const explained = (workload: string, reason: string) =>
  eventually(async () => {
    const members = await membersOf(daemon, `workload=${workload}&state=Scheduling`);
    const member = members.find(({ blocker }) => blocker?.rootCause?.reason === reason);
    if (!member) throw new Error(`No pod of ${workload} is ${reason}: ${JSON.stringify(members, null, 2)}`);
    return member as Member & { blocker: object };
  });

const placed = (workload: string, node: string) =>
  eventually(async () => expect(await membersOf(daemon, `workload=${workload}&node=${node}`)).not.toEqual([]));

/** A pod can be seen before its Deployment is, and has no command until then. */
async function fix({ workload, blocker }: Member, command: RegExp, node: string) {
  const given = await eventually(async () => {
    const { fix } = (await explained(workload.name, blocker!.rootCause!.reason)).blocker;
    expect(fix?.command).toMatch(command);
    return fix!.command!;
  });
  await run("sh", ["-c", given]);
  await placed(workload.name, node);
}

const expectCulprit = (culprit: object) =>
  eventually(async () =>
    expect((await daemon.json("/culprits")).culprits).toContainEqual(expect.objectContaining(culprit)),
  );

async function removeWorkloads() {
  for (const kinds of ["deployments,replicasets,statefulsets,jobs", "pods"])
    await kubectl("delete", kinds, "--all", "--all-namespaces", "--force", "--grace-period=0");
}

beforeAll(async () => {
  daemon = await startDaemon(SERVE);
  await Promise.all(["shop", "data", "ml"].map((name) => createNamespace(name)));
  await kubectl("label", "node", "node-1", "pool=general");
});

afterAll(async () => {
  await daemon?.stop();
  rmSync(scratch, { recursive: true });
});

describe("with a GPU node and a large one", () => {
  const nodes: V1Node[] = [GPU_NODE, BIG_NODE];
  const names = nodes.map(({ metadata }) => metadata!.name!);
  let heartbeat: NodeJS.Timeout;

  function renewLeases() {
    const spec = { renewTime: new Date().toISOString().replace("Z", "000Z") };
    const lease = { apiVersion: "coordination.k8s.io/v1", kind: "Lease", spec };
    return apply(...names.map((name) => ({ ...lease, metadata: { name, namespace: "kube-node-lease" } })));
  }

  beforeAll(async () => {
    await run("kubectl", ["create", "-f", "-"], JSON.stringify({ apiVersion: "v1", kind: "List", items: nodes }));
    heartbeat = setInterval(() => renewLeases().catch(() => undefined), 10_000);
    // A new node is tainted as not ready for a moment, and the scheduler would leave a message that says so.
    await eventually(async () =>
      expect(await kubectl("get", "nodes", "-o", "jsonpath={..taints[*].key}")).toBe(
        "node.kubernetes.io/unschedulable nvidia.com/gpu",
      ),
    );
  });

  afterAll(async () => {
    clearInterval(heartbeat);
    await removeWorkloads();
    await kubectl("delete", "nodes", ...names);
  });

  test("idle GPUs are behind a taint, and no command can change a Job's template", async () => {
    await apply(FINETUNE);
    const { summary, blocker } = await explained("finetune", "UntoleratedTaint");
    expect(summary).toMatch(/gpu-1.*nvidia\.com\/gpu/);
    expect(blocker).toMatchObject({ hint: expect.stringMatching(/tolerat/i), fix: { command: null } });
  });

  test("a toleration is patched into a Deployment and into a bare pod, beside those that they have", async () => {
    const tolerations = [{ key: "spot", operator: "Exists" }];
    const spec = { ...FINETUNE.spec.template.spec, restartPolicy: "Always" };
    await apply(deployment("ml", "serve", spec), deployment("ml", "tolerant", { ...spec, tolerations }), {
      apiVersion: "v1",
      kind: "Pod",
      metadata: { namespace: "ml", name: "notebook" },
      spec: { ...spec, tolerations },
    });
    await expectCulprit({ kind: "taint", name: expect.stringContaining("nvidia.com/gpu"), workloads: 4 });
    for (const name of ["serve", "tolerant", "notebook"])
      await fix(await explained(name, "UntoleratedTaint"), /^kubectl patch /, "gpu-1");
    for (const target of ["deployment/tolerant", "pod/notebook"])
      expect(await kubectl("get", "-n", "ml", target, "-o", "jsonpath={..tolerations[*].key}")).toContain("spot");
  });

  test("a mistyped value in a selector is set beside those that exist, and corrected", async () => {
    await apply(TYPO);
    const member = await explained("typo", "LabelMismatch");
    expect(member.summary).toContain("pool=genral");
    expect(`${member.summary} ${member.blocker.hint}`).toMatch(/general.*gpu|gpu.*general/);
    await fix(member, /^kubectl patch .*general/, "node-1");
  });

  test("a mistyped key in a selector is corrected", async () => {
    await apply(deployment("ml", "key-typo", { nodeSelector: { pol: "general" } }));
    await fix(await explained("key-typo", "LabelMismatch"), /^kubectl patch .*pool/, "node-1");
  });

  test("the only node that is large enough is cordoned, which holds up two workloads", async () => {
    await apply(WAREHOUSE, deployment("data", "replica", { nodeSelector: { pool: "db" } }));
    const member = await explained("warehouse", "NodeCordoned");
    expect(member.summary).toContain("big-1");
    await expectCulprit({ kind: "node", name: "big-1", workloads: 2 });
    await fix(member, /^kubectl uncordon big-1$/, "big-1");
    await placed("replica", "big-1");
  });
});

describe("with one node", () => {
  let cores: number;

  /** The stories are written for two cores. This one leaves as much of node-1 free as it would there. */
  function scaled(workload: V1Deployment, spec: Partial<V1PodSpec> = {}) {
    const [container] = workload.spec!.template.spec!.containers;
    const cpu = `${parseInt(container!.resources!.requests!.cpu!) + (cores - 2) * 1000}m`;
    const containers = [{ ...container, resources: { requests: { cpu } } }];
    return merge(workload, { spec: { template: { spec: { ...spec, containers } } } });
  }

  async function startHog(spec: Partial<V1PodSpec> = {}) {
    await removeWorkloads();
    await apply(scaled(HOG, spec));
    await kubectl("-n", "ml", "rollout", "status", "deployment/hog", "--timeout=2m");
  }

  beforeAll(async () => {
    cores = Number(await kubectl("get", "node/node-1", "-o", "jsonpath={.status.allocatable.cpu}"));
    await apply(URGENT_CLASS);
  });

  test("one request fits no node, and another waits for the CPU that ml/hog holds", async () => {
    await startHog();
    await apply(HUGE, FULL);
    expect((await explained("huge", "TooLarge")).summary).toContain("500");
    const { summary, blocker } = await explained("full", "NodesFull");
    expect(`${summary} ${blocker.hint}`).toContain("ml/hog");
  });

  test("a look at one namespace sees what the pods of others hold, live and in a dump", async () => {
    const input = await kubectl("get", "pods,events,deploy,rs,nodes", "--all-namespaces", "-o", "json");
    const target = ["deployment/full", "-n", "shop"];
    const looks = await Promise.all([
      holdup(["status", ...target]),
      holdup(["status", ...target, "--from", "-"], { input }),
      holdup(["wait", ...target, "--timeout", "5s"]),
    ]);
    for (const { stdout, stderr } of looks) expect(stdout + stderr).toMatch(/NodesFull[^]*ml\/hog/);
    const { stdout } = await holdup(["status", "-n", "shop", "-o", "json"]);
    expect(JSON.parse(stdout).members.filter(({ namespace }: Member) => namespace !== "shop")).toEqual([]);
  });

  test("the successor of a preempted pod names who preempted it, also after a restart without the event", async () => {
    await startHog();
    await apply(scaled(URGENT));
    await placed("urgent", "node-1");
    expect((await explained("hog", "Preempted")).summary).toContain("ml/urgent");

    await daemon.stop();
    await kubectl("delete", "events", "--all", "-n", "ml");
    daemon = await startDaemon(SERVE);
    expect((await explained("hog", "Preempted")).summary).toContain("ml/urgent");
  });

  test("a pod that has preempted another names the victim that will not leave", async () => {
    await startHog({ terminationGracePeriodSeconds: 3600 });
    const victim = await kubectl(
      "get",
      "-n",
      "ml",
      "pods",
      "-l",
      "app=hog",
      "-o",
      "jsonpath={.items[0].metadata.name}",
    );
    await apply(scaled(URGENT));
    const { blocker } = await explained("urgent", "VictimLingers");
    expect(blocker.blockedBy).toContainEqual({ kind: "Pod", namespace: "ml", name: victim });
    await kubectl("delete", "-n", "ml", "pod", victim, "--force", "--grace-period=0");
    await placed("urgent", "node-1");
  });
});
