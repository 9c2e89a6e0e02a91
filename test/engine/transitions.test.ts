import { defer, NEVER, tap, VirtualTimeScheduler } from "rxjs";
import { expect, test } from "vitest";
import type { Transition } from "../../src/engine/transition.js";
import { createPipeline, type Pipeline } from "../../src/pipeline.js";
import { controller, newPod, object, pullFails, ready, unschedulable } from "../support/objects.js";
import { rig } from "../support/rig.js";

function inWords(transition: Transition): string {
  if (transition.type === "ready") return "ready";
  const when = transition.initial ? "found" : "seen";
  if (transition.type === "source") return `${when} source ${transition.before.status} > ${transition.after.status}`;
  const sides =
    transition.type === "member"
      ? [transition.before, transition.after].map((side) => side && side.state + (side.spell?.stuck ? " stuck" : ""))
      : [transition.before, transition.after].map((side) => side && side.phase + (side.stuck ? " stuck" : ""));
  return `${when} ${transition.type} ${sides.map((side) => side ?? "none").join(" > ")}`;
}

function listener() {
  const heard: string[] = [];
  return {
    listen: ({ transitions$ }: Pipeline) => transitions$.subscribe((each) => heard.push(inWords(each))),
    /** What has come since the last call. */
    take: (about = "") => heard.splice(0).filter((line) => line.includes(about)),
  };
}

const web = controller("ReplicaSet", "web", { replicas: 1 });
const pod = newPod("web-a", { owner: web });

test("the source is opened once, by start, however many subscribe, and closed when that ends", () => {
  const calls: string[] = [];
  const changes$ = defer(() => (calls.push("open"), NEVER.pipe(tap({ finalize: () => calls.push("close") }))));
  const { settings } = rig().engine;
  const pipeline = createPipeline(changes$, { settings, scheduler: new VirtualTimeScheduler(), onError: expect.fail });
  pipeline.transitions$.subscribe();
  expect(calls).toEqual([]);
  const running = pipeline.start();
  pipeline.transitions$.subscribe();
  running.unsubscribe();
  expect(calls).toEqual(["open", "close"]);
});

test("what the first list found is marked, and comes before ready", () => {
  const { listen, take } = listener();
  rig([web, unschedulable(pod)], { beforeStart: listen });
  expect(take().filter((line) => !line.includes("source"))).toEqual([
    "found member none > Scheduling",
    "found workload none > Progressing",
    "ready",
  ]);
});

test("a member's changes come with before and after, also those that only time brings", () => {
  const { listen, take } = listener();
  const world = rig([web, unschedulable(pod)]);
  listen(world.pipeline);
  expect((world.at(299), take())).toEqual([]);
  world.at(301);
  expect(take()).toEqual([
    "seen member Scheduling > Scheduling stuck",
    "seen workload Progressing > Progressing stuck",
  ]);
  world.put(ready(pod, 301, 301));
  expect(take("member")).toEqual(["seen member Scheduling stuck > Ready"]);
  world.at(1000);
  take();
  world.delete(web, pod);
  expect(take()).toEqual(["seen member Ready > none", "seen workload Progressing > none"]);
});

test("a write that changes nothing gives no transition", () => {
  const { listen, take } = listener();
  const world = rig([web, ready(pod)]).at(10);
  listen(world.pipeline);
  world.put(web, ready(pod)).at(1000);
  expect(take()).toEqual([]);
});

test("a workload is woken by a change to something that it looked up", () => {
  const shop = (team: string) => object("v1", "Namespace", "shop", { namespace: "", labels: { team } });
  const world = rig([shop("red"), web, ready(pod)], { labels: ["team"] }).at(10);
  expect(world.workload("web").labels).toEqual({ team: "red" });
  expect(world.put(shop("blue")).workload("web").labels).toEqual({ team: "blue" });
});

test("a source's health is a transition too", () => {
  const { listen, take } = listener();
  const world = rig().at(10);
  listen(world.pipeline);
  world.source("pods", "down");
  expect(take()).toEqual(["seen source up > down"]);
});

test("a sink that throws is reported and hears the next transition, and the others miss nothing", () => {
  const [thrownAt, reported]: string[][] = [[], []];
  const explode = (transition: Transition) => {
    if (transition.type !== "member") return;
    thrownAt!.push(transition.member.name);
    throw new Error("broken sink");
  };
  const world = rig([], {
    saver: { sink: () => (transitions$) => transitions$.pipe(tap(explode)) },
    onError: (error, failure) => reported!.push(`${failure}: ${error}`),
  });
  world.at(10).put(...["a", "b"].map((name) => pullFails(newPod(name, { born: 10 }), undefined, 10)));
  expect(thrownAt).toEqual(["a", "b"]);
  expect(reported).toEqual(Array(2).fill("A change could not be counted or saved: Error: broken sink"));
  expect(world.measures.blockersBegun().map(({ value }) => value)).toEqual([2]);
});
