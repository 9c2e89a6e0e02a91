// With --auth kubernetes, a diagnosis that names an object of another namespace tells only those who may see it there.
import { describe, expect, test } from "vitest";
import { kubernetesAccess } from "../../src/serve/access.js";
import { Reviews } from "../../src/serve/reviews.js";
import { mention } from "../../src/text/mentions.js";
import { cronJob, job, jobFails } from "../support/jobs.js";
import { controller, newPod, ready, unschedulable } from "../support/objects.js";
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
      ...[...LISTS, ...MEMBERS, "/members/shop/a", "/culprits"],
      ...["deployment/web", "replicaset/web-1", "pod/a"].map((path) => `/workloads/shop/${path}`),
    ],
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
