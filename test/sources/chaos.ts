// Plays a history of a cluster, and a schedule of faults, through the real client, reflectors and pipeline.
import fc from "fast-check";
import { tap } from "rxjs";
import type { Change } from "../../src/resources/changes.js";
import type { ApiServer, Fault } from "../support/api-server.js";
import * as make from "../support/objects.js";
import { rig, START, pipelineOn } from "./harness.js";

export const REPLICAS = 2;
const SET = make.controller("ReplicaSet", "set", { replicas: REPLICAS });
const NAMES = ["bare", "lone", "set-a", "set-b"] as const;

interface Life {
  pod: make.ApiObject;
  bornAt: number;
  boundAt?: number;
  readyAt?: number;
}

const pullFails = (message: string) => (life: Life, at: number) => [
  make.pullFails(life.pod, message, (life.boundAt ??= at)),
  make.pullFailure(life.pod, at, message),
];

/** What each move writes, in order. As in a real cluster, a pod keeps its node and the times of its conditions. */
const MOVES = {
  unschedulable: ({ pod, bornAt, boundAt }) => (boundAt === undefined ? [make.unschedulable(pod, bornAt)] : []),
  creating: (life, at) => (life.boundAt ? [] : [make.waiting(life.pod, undefined, undefined, (life.boundAt = at))]),
  notFound: pullFails(make.NOT_FOUND),
  unreachable: pullFails(make.UNREACHABLE),
  ready: (life, at) => [make.ready(life.pod, (life.readyAt = at), (life.boundAt ??= at))],
  replaced: ({ pod }, at) => [make.unschedulable(pod, at)],
  deleted: () => [],
} satisfies Record<string, (life: Life, at: number) => make.ApiObject[]>;

type Undo = () => unknown;
type Target = string | undefined;

const injected =
  (fault: Fault, verb?: "list" | "watch") =>
  (api: ApiServer, resource: Target): Undo => {
    // Only a 410 makes a reflector list again.
    if (verb === "list") api.compact();
    api.inject({ ...(verb && { verb }), ...(resource && { resource }) }, fault, Infinity);
    api.closeWatches(resource);
    return api.clearFaults;
  };

/** Each begins a fault of one resource, or of all, and gives what ends it. */
const FAULTS = {
  stopped: async (api) => (await api.stop(), () => api.resume()),
  restarted: async (api) => (await api.stop(), () => (api.compact(), api.resume())),
  frozen: (api) => (api.freeze(), () => api.thaw()),
  forbidden: (api, resource = "pods") => (
    api.denied.add(resource),
    api.closeWatches(resource),
    () => api.denied.clear()
  ),
  unauthorized: injected({ status: 401 }),
  throttled: injected({ status: 429, retryAfter: 20 }),
  expired: injected({ status: 410, inStream: true }, "watch"),
  streamError: injected({ status: 500, inStream: true }, "watch"),
  garbage: injected({ body: "<html>" }),
  hung: injected({ hang: true }, "watch"),
  cutFrame: injected({ cut: 0.6 }, "watch"),
  cutList: injected({ cut: 0.6 }, "list"),
} satisfies Record<string, (api: ApiServer, resource: Target) => Undo | Promise<Undo>>;

export const FAULT_NAMES = Object.keys(FAULTS) as (keyof typeof FAULTS)[];

export interface Move {
  at: number;
  name: (typeof NAMES)[number];
  move: keyof typeof MOVES;
}

export interface Outage {
  at: number;
  seconds: number;
  fault: keyof typeof FAULTS;
  resource: Target;
}

const at = fc.noBias(fc.integer({ min: 1, max: 500 }));
export const histories = fc.uniqueArray<Move, number>(
  fc.record({
    at,
    name: fc.constantFrom(...NAMES),
    move: fc.constantFrom(...(Object.keys(MOVES) as Move["move"][])),
  }),
  { minLength: 3, maxLength: 14, selector: (move) => move.at },
);
export const outages = fc.array<Outage>(
  fc.record({
    at,
    seconds: fc.noBias(fc.integer({ min: 1, max: 150 })),
    fault: fc.constantFrom(...FAULT_NAMES),
    resource: fc.constantFrom(undefined, "pods", "events", "replicasets"),
  }),
  { minLength: 1, maxLength: 3 },
);

/** From a fault's end until every source is up, at most: a hung request's 75 s, a probe round and a back-off. */
export const RECOVERY = 130;
/** The last fault ends by 650. A wait that is found only after it then has its two minutes. */
const END = 650 + RECOVERY + 120;

function writerFor(api: ApiServer) {
  const lives = new Map<string, Life>();
  return ({ at, name, move }: Move) => {
    const old = lives.get(name);
    if (old && (move === "deleted" || move === "replaced")) {
      api.remove(old.pod);
      lives.delete(name);
    }
    if (move === "deleted") return;
    const owner = name.startsWith("set") ? SET : undefined;
    const life = lives.get(name) ?? { pod: make.newPod(name, { uid: `${name}@${at}`, born: at, owner }), bornAt: at };
    lives.set(name, life);
    if (life.readyAt === undefined) for (const object of MOVES[move](life, at)) api.put(object);
  };
}

export async function play(protobuf: boolean, history: readonly Move[], schedule: readonly Outage[]) {
  const { api, scheduler, advance, watch } = await rig({ protobuf, pageSize: 2 });
  const second = () => Math.floor((scheduler.now() - START) / 1000);

  const actions: [at: number, act: () => unknown][] = [];
  const write = writerFor(api);
  for (const move of history) actions.push([move.at, () => write(move)]);
  for (const { at, seconds, fault, resource } of schedule) {
    let undo: Undo;
    actions.push([at, async () => (undo = await FAULTS[fault](api, resource))], [at + seconds, () => undo()]);
  }
  // As a real server does at `timeoutSeconds`.
  for (const at of [250, 500, 750]) actions.push([at, () => api.closeWatches()]);
  actions.push([END, () => undefined]);

  /** The seconds at which a source failed, listed or came up. */
  const disturbances: number[] = [];
  api.put(SET);
  const changes = watch().pipe(
    tap((change: Change) => {
      if (second() > 0 && change.type !== "put" && change.type !== "delete") disturbances.push(second());
    }),
  );
  const { measures, model, errors, running } = pipelineOn(changes, scheduler);
  const timesToReady: number[] = [];
  measures.onDuration(({ state, seconds }) => state ?? timesToReady.push(seconds));
  try {
    for (const [at, act] of actions.sort(([a], [b]) => a - b)) {
      await advance(START + at * 1000 - scheduler.now());
      await act();
    }
    const { members, stale, unavailableSources } = model.members({});
    return {
      health: { stale, unavailableSources, errors },
      members: members.map(({ name }) => model.member("shop", name)!),
      workloads: model.workloads({}).workloads,
      begun: Object.fromEntries(
        measures.blockersBegun().map(({ labels, value }) => [`${labels.blocker}/${labels.cause}`, value]),
      ),
      timesToReady,
      disturbances,
    };
  } finally {
    running.unsubscribe();
    await api.close();
  }
}

export type Outcome = Awaited<ReturnType<typeof play>>;
