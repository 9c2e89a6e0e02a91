// The real scheduler judges holdup's explanations, on seeded random clusters. It needs a lab with only an API server:
// a node controller would change the nodes' taints. FUZZ_SEED is the first seed, and SCHEDULER_CLUSTERS how many.
import type { ChildProcess } from "node:child_process";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import type { Blocker } from "../../src/model/blocker.js";
import { startScheduler } from "../support/lab.js";
import { createFixtures, HOME } from "./scheduler/fixtures.js";
import { generate } from "./scheduler/generate.js";
import { type Observer, startObserver } from "./scheduler/observer.js";
import { Random } from "./scheduler/random.js";
import { emptied, listIn, OBSTACLES, remedied } from "./scheduler/remedies.js";
import { Stage } from "./scheduler/stage.js";
import type { Cluster } from "./scheduler/world.js";

const FIRST_SEED = fc.readConfigureGlobal().seed!;
const CLUSTERS = Number(process.env.SCHEDULER_CLUSTERS ?? 250);
const SECONDS_PER_CLUSTER = 5;
const ABSTAINED = "(abstained)";

/** A cluster in which the scheduler refused the pod. */
interface Trial {
  seed: number;
  summary: string;
  blocker: Blocker;
  /** Where the scheduler contradicts the root cause. */
  faults: string[];
}

let scheduler: ChildProcess;
let holdup: Observer;
let stage: Stage;
const trials: Trial[] = [];

async function* faultsOf(blocker: Blocker, cluster: Cluster, random: Random) {
  const obstacles = listIn(blocker, "obstacles");
  const { nearestNode } = blocker.facts;
  const expected = obstacles.length > 1 ? "SeveralObstacles" : obstacles[0];
  if (blocker.rootCause!.reason !== expected) yield `the reason should be ${expected}`;

  const changePod = random.chance(50);
  const { refusal } = await stage.ask(remedied(cluster, blocker, obstacles, changePod));
  if (refusal) yield `with all removed (changePod: ${changePod}), the scheduler says: ${refusal}`;

  // Naming every obstacle there is would pass the check above.
  for (const kept of obstacles.length > 1 ? obstacles : []) {
    const others = obstacles.filter((obstacle) => obstacle !== kept);
    const { node } = await stage.ask(remedied(cluster, blocker, others, changePod));
    if (node === nearestNode) yield `${kept} is no obstacle (changePod: ${changePod}): the pod got ${node} despite it`;
  }

  const shortage = obstacles.find((obstacle) => ["TooLarge", "NodesFull", "Fragmented"].includes(obstacle));
  if (shortage) {
    const { node } = await stage.ask(emptied(cluster, blocker));
    if (Boolean(node) === obstacles.includes("TooLarge"))
      yield `it is not ${shortage}: the pod ${node ? "fits" : "does not fit"} ${nearestNode} when that is empty`;
  }
}

async function attempt(seed: number): Promise<Trial | undefined> {
  const random = new Random(seed);
  const cluster = generate(random);
  await stage.clear();
  const { pod, refusal } = await stage.ask(cluster);
  if (!refusal) return undefined;
  const { summary, blocker } = await holdup.answer(HOME, pod.metadata!.name!);
  if (!blocker) throw new Error(`holdup has no blocker for a pod of which the scheduler says: ${refusal}`);
  const faults = [];
  if (blocker.rootCause) for await (const fault of faultsOf(blocker, cluster, random)) faults.push(fault);
  if (process.env.SCHEDULER_PRINT) console.log(JSON.stringify({ seed, cluster, summary, blocker, faults }));
  return { seed, summary, blocker, faults };
}

const reasonOf = ({ blocker }: Trial) => blocker.rootCause?.reason ?? ABSTAINED;
const told = ({ seed, summary, blocker: { message, facts, blockedBy }, faults }: Trial) =>
  JSON.stringify({ seed, faults, summary, message, facts, blockedBy });

beforeAll(
  async () => {
    await createFixtures();
    scheduler = startScheduler();
    holdup = await startObserver();
    stage = new Stage(holdup.caughtUp);
    let seed = FIRST_SEED;
    for (; trials.length < CLUSTERS; seed++) {
      const trial = await attempt(seed).catch((cause) => Promise.reject(new Error(`Seed ${seed} failed.`, { cause })));
      if (trial) trials.push(trial);
    }
    const tally = [...new Set(trials.map(reasonOf))].sort().map((reason) => {
      const count = trials.filter((trial) => reasonOf(trial) === reason).length;
      return `${reason.padEnd(18)}${String(count).padStart(5)}${((count / CLUSTERS) * 100).toFixed(1).padStart(7)}%`;
    });
    console.log([`Seeds ${FIRST_SEED} to ${seed - 1} had ${CLUSTERS} refusals.`, ...tally].join("\n"));
  },
  (60 + CLUSTERS * SECONDS_PER_CLUSTER) * 1000,
);

afterAll(() => {
  holdup?.stop();
  scheduler?.kill();
});

test("the verdicts give the scheduler's counts", () => {
  const doubtful = trials.filter(({ blocker: { facts, rootCause } }) =>
    rootCause ? facts.verdictsAgree !== true : facts.verdictsAgree === false,
  );
  expect(doubtful.map(told)).toEqual([]);
  expect(holdup.warnings).toEqual([]);
});

test("removing just what holdup names gets the pod a node, and nothing less does", () => {
  expect(trials.filter(({ faults }) => faults.length > 0).map(told)).toEqual([]);
});

test("holdup abstains in under a tenth of the clusters", () => {
  const abstentions = trials.filter((trial) => reasonOf(trial) === ABSTAINED);
  expect(abstentions.length, abstentions.map(told).join("\n")).toBeLessThan(CLUSTERS / 10);
});

test("every reason occurs", () => {
  expect(trials.map(reasonOf)).toEqual(expect.arrayContaining([...OBSTACLES, "SeveralObstacles"]));
});
