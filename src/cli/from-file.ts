import type { Change, TimedChange } from "../resources/changes.js";
import { otherPods, pods, services } from "../resources/index.js";
import type { Seconds } from "../model/values.js";
import { type Input, readInput } from "../sources/files/index.js";
import { Replay } from "../sources/recording/replay.js";
import { formatTime } from "../text/time.js";
import { groupingTable, interestsOf } from "../workloads/adapters/index.js";
import type { Pipeline } from "../pipeline.js";
import type { Options } from "./options.js";
import { pipelineOn, type Warn } from "./wiring.js";

export interface Replaying extends Pipeline, Pick<Input, "kind" | "newest"> {
  readonly replay: Replay;
}

/** Events come after what they are about, since the cache keeps only so many about objects it has not seen. */
function placeOf(change: Change): number {
  return change.type !== "put" ? 2 : Number(change.record.type === "event");
}

/** Of other namespaces only the pods stay, for what they take of the nodes. */
function narrowed(namespaces: readonly string[], timed: TimedChange): TimedChange[] {
  const { at, change } = timed;
  if (namespaces.length === 0 || change.type === "synced") return [timed];
  // With its Services left out, a whole list of them would prove that there are none.
  if (change.resource === services.resource && "namespace" in change && !namespaces.includes(change.namespace))
    return [];
  const asOthers =
    change.resource === pods.resource ? [{ at, change: { ...change, resource: otherPods.resource } }] : [];
  if (change.type !== "put" && change.type !== "delete") return [timed, ...(change.namespace === "" ? asOthers : [])];
  const subject = change.type === "put" ? change.record : change;
  const { namespace } = subject.type === "event" ? subject.about : subject;
  return namespace === "" || namespaces.includes(namespace) ? [timed] : asOthers;
}

/** Reads a file, ready to be played. A dump has no history, so all of it happens at once: at `now`, if that is given. */
export async function openFile(path: string, options: Options, warn: Warn, now?: Seconds): Promise<Replaying> {
  const { kind, newest, changes } = await readInput(path, interestsOf(groupingTable(options.workloads)), warn, now);
  const wanted = changes.flatMap((each) => narrowed(options.namespace, each));
  const script =
    kind === "recording"
      ? wanted
      : wanted
          .map(({ change }) => ({ at: now ?? newest, change }))
          .sort((a, b) => placeOf(a.change) - placeOf(b.change));
  const replay = new Replay(script);
  return { ...pipelineOn(replay.changes, options, warn, { scheduler: replay.scheduler }), replay, kind, newest };
}

/** Reads a file, and plays it to its end or to `now`. */
export async function playFile(path: string, options: Options, warn: Warn, now?: Seconds): Promise<Replaying> {
  const pipeline = await openFile(path, options, warn, now);
  const { kind, newest } = pipeline;
  const running = pipeline.start();
  pipeline.replay.advanceTo(now ?? newest);
  running.unsubscribe();
  if (pipeline.model.waitingFor() !== undefined)
    throw new Error(`${path} has no full picture as early as --now. It ends at ${formatTime(newest)}.`);
  if (kind !== "recording" && now !== undefined && now < newest)
    warn(
      `--now is before the ${kind}'s newest time, ${formatTime(newest)}. Only a recording can show an earlier moment.`,
    );
  return pipeline;
}
