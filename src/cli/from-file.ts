import type { Change, TimedChange } from "../resources/changes.js";
import type { Seconds } from "../model/values.js";
import { type Input, readInput } from "../sources/files/index.js";
import { Replay } from "../sources/recording/replay.js";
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

function isWithin(namespaces: readonly string[], { change }: TimedChange): boolean {
  if (namespaces.length === 0 || change.type !== "put") return true;
  const { namespace } = change.record.type === "event" ? change.record.about : change.record;
  return namespace === "" || namespaces.includes(namespace);
}

/** Reads a file, ready to be played. A dump has no history, so all of it happens at once: at `now`, if that is given. */
export async function openFile(path: string, options: Options, warn: Warn, now?: Seconds): Promise<Replaying> {
  const { kind, newest, changes } = await readInput(path, interestsOf(groupingTable(options.workloads)), warn);
  const wanted = changes.filter((each) => isWithin(options.namespace, each));
  const script =
    kind === "recording"
      ? wanted
      : wanted
          .map(({ change }) => ({ at: now ?? newest, change }))
          .sort((a, b) => placeOf(a.change) - placeOf(b.change));
  const replay = new Replay(script);
  return { ...pipelineOn(replay.changes, options, warn, { scheduler: replay.scheduler }), replay, kind, newest };
}
