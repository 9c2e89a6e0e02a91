// Ordinary operations, in a seeded order. Each waits until Kubernetes shows that it had its effect.
import { setTimeout as sleep } from "node:timers/promises";
import type { V1Pod } from "@kubernetes/client-node";
import fc from "fast-check";
import { expect } from "vitest";
import { eventually } from "../../support/daemon.js";
import { apply, kubectl, run } from "../../support/lab.js";
import { conditionOf, type Pods } from "./pods.js";
import { CALM, DRAINED, NOWHERE, preemptorOf, type Subject, SUBJECTS } from "./workloads.js";

export type Operation =
  | "scale to zero and back"
  | "scale from zero"
  | "rollout"
  | "undo"
  | "restart"
  | "suspend and resume"
  | "resume"
  | "preemption"
  | "eviction"
  | "drain"
  | "pod deletion"
  | "forced pod deletion"
  | "deletion";

/** Seconds from the start of one step to that of the next, unless its workload is still busy. */
const STAGGER = 1;
/** No further step is started while this many pods start or stop, so that a slow lab is not made slower. */
const MOST_CHANGING = 6;
/** The most seconds for which a cordon or a preemptor keeps pods off the only node, however slow that is. */
const LONGEST_BAR = 4;

export const now = () => Date.now() / 1000;
export const pause = (seconds: number) => sleep(Math.max(0, seconds) * 1000);
export const inCalm = (...args: string[]) => kubectl("-n", CALM, ...args);

/** What was done to which workload, and when. It ends when the workload is whole again. */
export interface Entry {
  readonly what: string;
  readonly workload: string;
  readonly began: number;
  ended?: number;
}

export class Journal {
  readonly entries: Entry[] = [];
  readonly began = now();

  open(what: string, workload: string) {
    const entry: Entry = { what, workload, began: now() };
    this.entries.push(entry);
    return entry;
  }

  async during(what: string, workload: string, work: () => Promise<unknown>) {
    const entry = this.open(what, workload);
    await work().catch((cause: unknown) => {
      throw new Error(`${what} of ${workload} did not finish: ${cause}`, { cause });
    });
    entry.ended = now();
  }

  of(workload: string) {
    return this.entries.filter((entry) => entry.workload === workload);
  }

  clock(time?: number) {
    return time === undefined ? "…" : `${(time - this.began).toFixed(1)} s`;
  }

  toString() {
    return this.entries
      .map(({ what, workload, began, ended }) => `${this.clock(began)} to ${this.clock(ended)}: ${workload}, ${what}`)
      .join("\n");
  }
}

export interface Step {
  readonly operation: Operation;
  /** The drain is one step for all the workloads that it meets. Every other step has one. */
  readonly subjects: readonly Subject[];
  /** A number from 0 to 1, which picks among an operation's variants and lengths. */
  readonly chance: number;
}

export function plan(seed: number): Step[] {
  const steps = [
    { operation: "drain" as const, subjects: SUBJECTS.filter(({ operations }) => operations.includes("drain")) },
    ...SUBJECTS.flatMap((subject) =>
      subject.operations.filter((each) => each !== "drain").map((operation) => ({ operation, subjects: [subject] })),
    ),
  ];
  const draws = fc.sample(fc.noBias(fc.nat(2 ** 30 - 1)), { seed, numRuns: 2 * steps.length });
  const draw = () => draws.pop()! / 2 ** 30;
  const shuffled = steps
    .map((step) => ({ ...step, chance: draw(), place: draw() }))
    .sort((one, other) => one.place - other.place);
  // A workload that gets deleted keeps its places in the run, and fills them in its own order.
  const queues = new Map(
    SUBJECTS.filter(({ operations }) => operations.includes("deletion")).map((each) => [each, [...each.operations]]),
  );
  return shuffled.map((step) => ({ ...step, operation: queues.get(step.subjects[0]!)?.shift() ?? step.operation }));
}

/** Waits until a workload has just `count` pods, all of them ready, and none of those in `gone`. */
export function whole(pods: Pods, name: string, count: number, gone: readonly V1Pod[] = [], seconds = 100) {
  const stateOf = (pod: V1Pod) => {
    if (gone.some(({ metadata }) => metadata!.uid === pod.metadata!.uid)) return "old";
    return pod.metadata!.deletionTimestamp ? "terminating" : conditionOf(pod, "Ready") ? "ready" : "not ready";
  };
  return eventually(() => expect(pods.of(name).map(stateOf), name).toEqual(Array(count).fill("ready")), seconds);
}

const address = ({ kind, name }: Subject) => `${kind.toLowerCase()}/${name}`;
const patch = (target: string, spec: object) => inCalm("patch", target, "--type=merge", "-p", JSON.stringify({ spec }));
const runOf = ({ name }: Subject) => `${name}-run`;
const replacements = (subject: Subject) => (subject.kind === "Pod" ? 0 : subject.pods);

function scale(subject: Subject, count: number) {
  const target = address(subject);
  if (subject.kind === "Job") return patch(target, { parallelism: count });
  if (subject.kind === "DaemonSet")
    return patch(target, { template: { spec: { nodeSelector: count ? null : NOWHERE } } });
  return inCalm("scale", target, `--replicas=${count}`);
}

async function suspend(subject: Subject, suspend: boolean) {
  await patch(address(subject), { suspend });
  if (subject.kind === "CronJob") await patch(`job/${runOf(subject)}`, { suspend });
}

/** Starts a CronJob's run, and leaves an old first revision for `undo` to go back to. */
export async function prepare(pods: Pods, subject: Subject) {
  if (subject.kind === "CronJob") await inCalm("create", "job", runOf(subject), `--from=${address(subject)}`);
  await whole(pods, subject.name, subject.idle ? 0 : subject.pods);
  if (!subject.operations.includes("undo")) return;
  const before = pods.of(subject.name);
  await inCalm("set", "env", address(subject), "VERSION=2");
  await whole(pods, subject.name, subject.pods, before);
}

async function drain() {
  const flags = ["--force", "--ignore-daemonsets", `--pod-selector=${DRAINED}=true`, "--timeout=90s"];
  const drained = kubectl("drain", "node-1", ...flags);
  const cordoned = kubectl("wait", "node/node-1", "--for=jsonpath={.spec.unschedulable}=true", "--timeout=60s");
  await Promise.race([drained, cordoned.then(() => pause(LONGEST_BAR))]);
  await Promise.all([drained, cordoned.then(() => kubectl("uncordon", "node-1"))]);
}

async function perform(pods: Pods, journal: Journal, { operation, chance }: Step, subject: Subject) {
  const { kind, name } = subject;
  const target = address(subject);
  const before = pods.of(name);
  const one = before[Math.floor(chance * before.length)]!;
  const hold = () => pause(1 + 2 * chance);
  const replaced = (gone = before) => whole(pods, name, replacements(subject), gone);
  const emptied = () => whole(pods, name, 0);

  switch (operation) {
    case "scale to zero and back":
      await scale(subject, 0);
      await emptied().then(hold);
      return scale(subject, subject.pods).then(() => replaced());
    case "scale from zero":
      return scale(subject, subject.pods).then(() => replaced());
    case "rollout":
      return inCalm("set", "env", target, "VERSION=3").then(() => replaced());
    case "undo":
      return inCalm("rollout", "undo", target, "--to-revision=1").then(() => replaced());
    case "restart":
      return inCalm("rollout", "restart", target).then(() => replaced());
    case "suspend and resume":
      if (kind === "Deployment") {
        await inCalm("rollout", "pause", target);
        await inCalm("set", "env", target, "VERSION=4").then(hold);
        return inCalm("rollout", "resume", target).then(() => replaced());
      }
      await suspend(subject, true);
      await emptied().then(hold);
      return suspend(subject, false).then(() => replaced());
    case "resume":
      return suspend(subject, false).then(() => replaced());
    case "preemption": {
      const preemptor = preemptorOf(subject);
      await journal.during("preempting", preemptor.metadata.name, async () => {
        await apply(preemptor);
        const preempted = before.map(() => "PreemptionByScheduler");
        await eventually(() => expect(before.map(pods.disruptionOf)).toEqual(preempted));
        await pause(LONGEST_BAR);
        await inCalm("delete", "pod", preemptor.metadata.name);
      });
      return replaced();
    }
    case "eviction": {
      const eviction = { apiVersion: "policy/v1", kind: "Eviction", metadata: { name: one.metadata!.name } };
      const path = `/api/v1/namespaces/${CALM}/pods/${one.metadata!.name}/eviction`;
      await run("kubectl", ["create", "--raw", path, "-f", "-"], JSON.stringify(eviction));
      await replaced([one]);
      return expect(pods.disruptionOf(one)).toBe("EvictionByEvictionAPI");
    }
    case "drain":
      // A drain passes over a DaemonSet's pods.
      if (kind === "DaemonSet") return replaced([]);
      await replaced();
      return expect(before.map(pods.disruptionOf)).toEqual(before.map(() => "EvictionByEvictionAPI"));
    case "pod deletion":
      return inCalm("delete", "pod", one.metadata!.name!, "--wait=false").then(() => replaced([one]));
    case "forced pod deletion":
      return inCalm("delete", "pod", one.metadata!.name!, "--force", "--wait=false").then(() => replaced([one]));
    case "deletion":
      return inCalm("delete", target, `--cascade=${chance < 0.5 ? "background" : "foreground"}`).then(emptied);
  }
}

/** Starts the steps in order. A workload undergoes one at a time, and those of different workloads overlap. */
export async function operate(pods: Pods, journal: Journal, steps: readonly Step[]) {
  const busy = new Map<Subject, Promise<unknown>>();
  const all: Promise<void>[] = [];
  const failures: unknown[] = [];
  const start = (due: Promise<unknown>, what: string, name: string, work: () => Promise<unknown>) => {
    const done = due.then(() => journal.during(what, name, work)).catch((error) => void failures.push(error));
    all.push(done);
    return done;
  };
  for (const step of steps) {
    await eventually(() => expect(pods.changing(), "pods that start or stop").toBeLessThan(MOST_CHANGING), 100);
    if (failures.length > 0) break;
    const due = Promise.all(step.subjects.map((subject) => busy.get(subject)));
    if (step.operation === "drain") void start(due, "drain", "node-1", drain);
    for (const subject of step.subjects)
      busy.set(
        subject,
        start(due, step.operation, subject.name, () => perform(pods, journal, step, subject)),
      );
    await pause(STAGGER);
  }
  await Promise.all(all);
  if (failures.length > 0) throw failures[0];
}
