// With --auth kubernetes, a diagnosis that names an object of another namespace tells only those who may see it there.
import { describe, expect, test } from "vitest";
import { kubernetesAccess } from "../../src/serve/access.js";
import { Reviews } from "../../src/serve/reviews.js";
import { mention } from "../../src/text/mentions.js";
import { cronJob, job, jobFails } from "../support/jobs.js";
import { merge } from "../support/merge.js";
import { type ApiObject, controller, newPod, object, ready, unschedulable } from "../support/objects.js";
import { plant, type Planted } from "../support/plant.js";
import { restarted } from "../support/restart.js";
import { type Rig, rig } from "../support/rig.js";
import { serve } from "./support.js";

const GRANTS: Record<string, string[]> = { shopper: ["shop"], both: ["shop", "zzspace"] };
/** A kind and a name as annotations can make them, which no pattern would find without `blockedBy`. */
const HOG = { kind: "Zz kind", namespace: "zzspace", name: 'zzname/"zzmore" zzlast.' };
const SAID = `${mention(HOG)} holds the nvidia.com/gpu.`;

const PLANTED: Planted = {
  summary: SAID,
  hint: `Ask ${mention(HOG)}.`,
  command: "kubectl get pods -n zzspace",
  blockedBy: [HOG, { kind: "Node", name: "gpu-1" }],
  facts: { holder: mention(HOG) },
  rootCause: { reason: "NodesFull", object: HOG, evidence: [{ source: "cluster", text: SAID }] },
  fix: {
    summary: `Shrink ${mention(HOG)}.`,
    command: "kubectl scale deployment/zzname --namespace=zzspace --replicas 0",
  },
  culprits: [{ kind: "claim", namespace: "zzspace", name: "zzclaim" }],
};

function guarded(world: Rig) {
  const json = async ({ body }: { body: object }) => {
    const { spec } = body as { spec: { token?: string; user: string; resourceAttributes: { namespace: string } } };
    if (spec.token) return { status: { authenticated: true, user: { username: spec.token } } };
    return { status: { allowed: GRANTS[spec.user]!.includes(spec.resourceAttributes.namespace) } };
  };
  return serve(world, { access: kubernetesAccess(new Reviews({ json }), world.model, () => undefined) });
}

const deployment = controller("Deployment", "web", { replicas: 2 });
const web = controller("ReplicaSet", "web-1", { replicas: 2 }, {}, { owner: deployment });
const pods = ["a", "b"].map((name) => unschedulable(newPod(name, { owner: web })));
const running = pods.map((pod) => ready(pod, 400, 400));
const nightly = cronJob("nightly");
const runs = [0, 200].map((born) => job(`run-${born}`, { owner: nightly, born }));
const tries = runs.map((owner, n) => unschedulable(newPod(`try-${n}`, { owner, born: n * 200 }), n * 200));
const dead = runs.map((run, n) => jobFails(run, n * 200 + 150, "DeadlineExceeded"));

const LISTS = ["/", "/?show=all", "/?reason=NodesFull", "/workloads", "/workloads?namespace=shop"];
const MEMBERS = ["/members", "/members?format=wide", "/members?namespace=shop&reason=NodesFull"];
const DEPARTED = ["/members?departed=true", "/members?departed=true&format=wide"];
const blocked = () => rig([deployment, web, ...pods]).at(400);

/** Each has only one place where the name is kept. The routes are those that show it to a reader who may see it. */
const SCENES = {
  blocked: {
    world: blocked,
    objects: [deployment, web, ...pods],
    routes: [
      ...[...LISTS, ...MEMBERS, "/members/shop/a", "/culprits", "/incidents"],
      ...["deployment/web", "replicaset/web-1", "pod/a"].map((path) => `/workloads/shop/${path}`),
    ],
  },
  "long over": {
    world: () =>
      blocked()
        .put(...running)
        .at(1000),
    objects: [deployment, web, ...running],
    routes: ["/incidents", "/incidents?namespace=shop"],
  },
  "in a break": {
    world: () => blocked().put(...running),
    objects: [deployment, web, ...running],
    routes: ["/", "/workloads", "/workloads?stuck=true", "/workloads/shop/deployment/web"],
  },
  departed: { world: () => blocked().delete(...pods, web, deployment), objects: [], routes: DEPARTED },
  "failed, run after run": {
    world() {
      const world = rig([nightly]);
      for (const n of [0, 1]) {
        world.at(n * 200).put(runs[n]!, tries[n]!);
        world
          .at(n * 200 + 150)
          .put(dead[n]!)
          .delete(tries[n]!);
      }
      return world.at(400);
    },
    objects: [nightly, ...dead],
    routes: [...LISTS, ...MEMBERS, ...DEPARTED, "/workloads/shop/cronjob/nightly", "/workloads/shop/job/run-200"],
  },
};

describe.each(Object.entries(SCENES))("%s", (_, { world, objects, routes }) => {
  test.each(["as it happened", "after a restart"])("%s, no route gives the name away", async (when) => {
    plant({ a: PLANTED, b: PLANTED, "try-0": PLANTED, "try-1": PLANTED });
    const { text } = await guarded(when === "after a restart" ? await restarted(world(), objects, 402) : world());
    for (const route of routes) {
      expect(await text(route, "both"), route).toMatch(/zzname|zzclaim/);
      const seen = await text(route, "shopper");
      expect(seen, route).not.toMatch(/zz/i);
      if (route !== "/culprits")
        expect(seen, route).toContain("workload in another namespace holds the nvidia.com/gpu");
    }
  });
});

test("the reader keeps the reason, and what is not in another namespace", async () => {
  plant({ a: { ...PLANTED, fix: { summary: "Uncordon gpu-1.", command: "kubectl uncordon gpu-1" } } });
  const { json } = await guarded(blocked());
  expect((await json("/members/shop/a", "shopper")).blocker).toMatchObject({
    hint: "Ask a workload in another namespace.",
    blockedBy: [{ kind: "Node", name: "gpu-1" }],
    rootCause: { reason: "NodesFull", object: null },
    fix: { command: "kubectl uncordon gpu-1" },
  });
});

describe("with real diagnoses", () => {
  const node = (name: string, cpu: string, spec: object = {}) =>
    object(
      "v1",
      "Node",
      name,
      { namespace: "" },
      {
        spec,
        status: { allocatable: { cpu, pods: "110" }, conditions: [{ type: "Ready", status: "True" }] },
      },
    );
  const asking = (pod: ApiObject, cpu: string) =>
    merge(pod, { spec: { containers: [{ name: "app", image: "app:1", resources: { requests: { cpu } } }] } });

  function refused(nodes: ApiObject[], others: ApiObject[], tally: string) {
    const message = `0/${nodes.length} nodes are available: ${tally}.`;
    const waiting = ["a", "b"].map((name) => unschedulable(asking(newPod(name, { owner: web }), "3"), 0, message));
    return guarded(
      rig([...nodes, ...others, deployment, web, ...waiting])
        .list("nodes", nodes)
        .at(400),
    );
  }

  test("who fills a node is told only to those who may see its namespace", async () => {
    const owner = controller("StatefulSet", "zzname", { replicas: 1 }, {}, { namespace: "zzspace" });
    const hog = ready(asking(newPod("zzname-0", { owner }), "2"));
    const { text } = await refused([node("node-1", "4")], [owner, hog], "1 Insufficient cpu");
    for (const route of [...LISTS, ...MEMBERS, "/members/shop/a", "/workloads/shop/deployment/web"]) {
      expect(await text(route, "both"), route).toContain("StatefulSet zzspace/zzname holds");
      const seen = await text(route, "shopper");
      expect(seen, route).not.toContain("zz");
      expect(seen, route).toContain("StatefulSet in another namespace holds");
    }
  });

  test("a cordoned node, and the fix for it, are told to everyone", async () => {
    const cordon = { unschedulable: true, taints: [{ key: "node.kubernetes.io/unschedulable", effect: "NoSchedule" }] };
    const nodes = [node("node-1", "2"), node("big-1", "8", cordon)];
    const { text, names } = await refused(nodes, [], "1 Insufficient cpu, 1 node(s) were unschedulable");
    expect(await text("/members?format=table", "shopper")).toMatch(
      /Root cause: NodeCordoned[^]*\$ kubectl uncordon big-1\n/,
    );
    expect(await names("/workloads?reason=NodeCordoned", "shopper")).toEqual(["web"]);
    expect(await names("/culprits", "shopper")).toEqual(["big-1"]);
  });
});
