/** All of holdup's core, from a source's changes to the sinks. docs/architecture.md follows one pod through it. */
import {
  connectable,
  EMPTY,
  filter,
  map,
  merge,
  type Observable,
  type SchedulerLike,
  share,
  Subject,
  type Subscription,
  tap,
} from "rxjs";
import { Cache } from "./cache/cache.js";
import { secondsOf } from "./engine/clock.js";
import { Engine } from "./engine/engine.js";
import { evidenceSettled, whenDue, whileWanted } from "./engine/evidence.js";
import { flatten } from "./engine/flatten.js";
import { reconcile } from "./engine/reconcile.js";
import { Restored } from "./engine/restored.js";
import type { SavedState } from "./engine/saved.js";
import type { Settings } from "./engine/settings.js";
import type { Transition } from "./engine/transition.js";
import type { History } from "./model/history.js";
import type { Measures } from "./model/measures.js";
import type { ReadModel } from "./model/queries.js";
import type { Change, FetchEvidence, ReadExcerpt } from "./resources/changes.js";
import { BUILT_IN_RESOURCES, customResource } from "./resources/index.js";
import { Counters } from "./sinks/counters.js";
import { DepartedMembers } from "./sinks/departed.js";
import { durationsOf } from "./sinks/durations.js";
import { IncidentTracker } from "./sinks/incidents/tracker.js";
import { forEachMember, isolate, type Sink } from "./sinks/sink.js";
import { StartupLog } from "./sinks/startups.js";
import type { Stateful } from "./sinks/state/items.js";
import { historyOf } from "./views/history.js";
import { measuresOf } from "./views/measures.js";
import { EngineReadModel } from "./views/read-model.js";
import { customResourcesOf } from "./workloads/adapters/index.js";

export interface PipelineOptions {
  readonly settings: Settings;
  readonly scheduler: SchedulerLike;
  readonly saved?: SavedState;
  /** Given for a live cluster. A file already holds all the evidence that it has. */
  readonly fetchEvidence?: FetchEvidence;
  readonly readExcerpt?: ReadExcerpt;
  /** Sees every change, evidence included. */
  readonly onChange?: (change: Change) => void;
  /** Given where there is a state file. */
  readonly saver?: { sink(state: Stateful): Sink };
  /** Told what could not be done when a reconciler or a sink throws. All else goes on. */
  readonly onError: (error: unknown, failure: string) => void;
}

export interface Pipeline extends Stateful {
  /** Hot: all subscribers share one run, and a late one gets only what comes after. It fails if the source does. */
  readonly transitions$: Observable<Transition>;
  readonly model: ReadModel;
  readonly history: History;
  readonly measures: Measures;
  /** For a single look: emits once the wanted evidence is in the answers, or after a few seconds without it. */
  readonly settled$: Observable<unknown>;
  /** Opens the source. Unsubscribing stops every watch and timer. */
  readonly start: () => Subscription;
}

export function createPipeline(changes$: Observable<Change>, options: PipelineOptions): Pipeline {
  const { settings, scheduler, fetchEvidence, readExcerpt, saver, onChange, onError } = options;
  const restored = new Restored(options.saved);
  const resources = [...BUILT_IN_RESOURCES, ...customResourcesOf(settings.groupings).map(customResource)];
  const cache = new Cache(resources, () => secondsOf(scheduler), restored);
  const engine = new Engine({
    settings,
    scheduler,
    cache,
    restored,
    readsExcerpts: readExcerpt !== undefined,
    onError,
  });
  const counters = new Counters(engine.clock);
  const departures = new DepartedMembers(engine);
  const incidents = new IncidentTracker(engine);
  const startups = new StartupLog(engine);
  const state = { engine, departed: departures.all, incidents, startups };

  // reconcilers -> wants -> evidence$, which joins the changes
  const watched$ = fetchEvidence ? engine.wants.demands$.pipe(whileWanted(fetchEvidence, scheduler)) : EMPTY;
  const excerpts$ = readExcerpt ? whenDue(engine.reads, readExcerpt, scheduler).pipe(share()) : EMPTY;
  const input$ = merge(watched$, excerpts$, changes$).pipe(tap(onChange));

  // changes$ -> cache -> deltas -> reconcilers -> transitions$ -> sinks
  const deltas$ = input$.pipe(map(cache.apply.bind(cache)), flatten());
  const transitions$ = connectable(deltas$.pipe(reconcile(engine)), { connector: () => new Subject() });
  const sinks: Sink[] = [
    forEachMember(counters.observe.bind(counters)),
    forEachMember(departures.observe.bind(departures)),
    forEachMember(startups.observe.bind(startups)),
    tap(incidents.observe.bind(incidents)),
    ...(saver ? [saver.sink(state)] : []),
  ];
  const durations$ = transitions$.pipe(
    filter((transition) => transition.type === "member"),
    map((transition) => durationsOf(transition, engine.clock)),
    flatten(),
  );

  function start(): Subscription {
    const report = (error: unknown): void => {
      onError(error, "A change could not be counted or saved");
    };
    const running = merge(...sinks.map((sink) => isolate(sink, transitions$, report))).subscribe();
    running.add(transitions$.connect());
    return running;
  }

  const model = new EngineReadModel(engine, state.departed, incidents);
  const history = historyOf(engine, incidents, startups);
  const measures = measuresOf(engine, counters, durations$);
  return { ...state, transitions$, model, history, measures, settled$: evidenceSettled(engine, excerpts$), start };
}
