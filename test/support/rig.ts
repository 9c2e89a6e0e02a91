// The real pipeline in virtual time, fed with API objects.
import { Subject, VirtualTimeScheduler } from "rxjs";
import type { Change, SourceStatus } from "../../src/resources/changes.js";
import type { MemberQuery } from "../../src/model/queries.js";
import { slimObject } from "../../src/resources/slim-object.js";
import { createPipeline, type Pipeline, type PipelineOptions } from "../../src/pipeline.js";
import type { SavedState } from "../../src/engine/saved.js";
import type { Settings } from "../../src/engine/settings.js";
import { groupingTable, interestsOf, OPERATORS } from "../../src/workloads/adapters/index.js";
import { type ApiObject, T0 } from "./objects.js";

const RESOURCES = [
  "pods",
  "events",
  "persistentvolumeclaims",
  "deployments",
  "replicasets",
  "statefulsets",
  "daemonsets",
  "jobs",
];
const CUSTOM_RESOURCES = OPERATORS.map(({ resource }) => `${resource.plural}.${resource.group}`);

export interface RigOptions extends Partial<Settings> {
  /** When the daemon starts. */
  start?: number;
  saved?: SavedState;
  saver?: PipelineOptions["saver"];
  /** By default an error fails the test. */
  onError?: PipelineOptions["onError"];
  /** The chance to subscribe before the first list. */
  beforeStart?: (pipeline: Pipeline) => void;
  /** Like a saved file: no source says that its list is whole. */
  dump?: boolean;
  /** Those that are watched by name, and those of them whose pods are forbidden at the start. */
  namespaces?: string[];
  unlisted?: string[];
}

/** Starts a pipeline whose first list brings `objects`. */
export function rig(objects: ApiObject[] = [], options: RigOptions = {}) {
  const {
    start = 0,
    saved,
    saver,
    onError,
    beforeStart,
    dump,
    namespaces = [""],
    unlisted = [],
    ...overrides
  } = options;
  const groupings = groupingTable(overrides.groupings ?? []);
  const settings = { slowAfter: 120, stuckAfter: 300, stuckAfterBy: new Map(), labels: [], ...overrides, groupings };
  const scheduler = new VirtualTimeScheduler();
  scheduler.frame = (T0 + start) * 1000;
  let failure: unknown;
  const fail = (error: unknown) => (failure = error);
  const changes = new Subject<Change>();
  const pipeline = createPipeline(changes, { settings, scheduler, saved, saver, onError: onError ?? fail });
  const { engine, model, history, measures } = pipeline;
  beforeStart?.(pipeline);
  pipeline.transitions$.subscribe({ error: fail });
  pipeline.start();

  const slim = (each: ApiObject) => slimObject(JSON.parse(JSON.stringify(each)), interestsOf(groupings));
  const send = (each: ApiObject) => {
    const slimmed = slim(each);
    if (slimmed) changes.next({ type: "put", ...slimmed });
  };
  const run = (until = scheduler.frame) => {
    scheduler.maxFrames = until;
    scheduler.flush();
    scheduler.frame = until;
    if (failure) throw failure;
    return self;
  };

  const self = {
    pipeline,
    engine,
    model,
    history,
    measures,
    /** Moves the clock on, firing deadlines on the way. */
    at: (seconds: number) => run((T0 + seconds) * 1000),
    /** Sets the clock, and fires nothing. */
    setClock: (seconds: number) => ((scheduler.frame = (T0 + seconds) * 1000), self),
    send: (change: Change) => changes.next(change),
    put: (...all: ApiObject[]) => (all.forEach(send), run()),
    delete(...all: ApiObject[]) {
      for (const { resource, record } of all.map((each) => slim(each)!)) {
        changes.next({ type: "delete", resource, namespace: record.namespace, name: record.name, uid: record.uid });
      }
      return run();
    },
    source: (resource: string, status: SourceStatus, namespace = "") => (
      changes.next({ type: "source", resource, namespace, status }),
      run()
    ),
    list(resource: string, all: ApiObject[], namespace = "") {
      changes.next({ type: "listing", resource, namespace });
      all.forEach(send);
      changes.next({ type: "listed", resource, namespace });
      return run();
    },
    members: (query: MemberQuery = {}) => model.members(query).members,
    member: (name: string) => model.member("shop", name)!,
    workload: (name: string) => model.workloads({ workload: [name] }).workloads[0]!,
    /** `Type/Cause` by member, or its state where it has no blocker. */
    picture: () =>
      Object.fromEntries(
        self.members().map(({ name, state, blocker }) => [name, blocker ? `${blocker.type}/${blocker.cause}` : state]),
      ),
  };

  objects.forEach(send);
  for (const namespace of dump ? [] : namespaces) {
    if (unlisted.includes(namespace))
      changes.next({ type: "source", resource: "pods", namespace, status: "forbidden" });
    else
      for (const resource of [...RESOURCES, ...CUSTOM_RESOURCES]) changes.next({ type: "listed", resource, namespace });
  }
  changes.next({ type: "synced" });
  return run();
}

export type Rig = ReturnType<typeof rig>;
