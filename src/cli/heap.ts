/** V8's settings for a daemon. These flags are read when they are needed, so they work however node was started. */
import { getHeapSpaceStatistics, getHeapStatistics, setFlagsFromString } from "node:v8";
import type { Change } from "../resources/changes.js";
import { clamp } from "../text/time.js";

/** A cluster of 1,500 pods has about 4,000 objects. Every answer about the history adds up all incidents that match. */
const BUSY = { objects: 5000, incidents: 2000 };
/** The heap's settings are reviewed after this many changes. It is a flood if they came within this time. */
const FLOOD = { changes: 200, withinMs: 500 };

const MIB = 1 << 20;

/** How much garbage may pile up, as a part of the heap and within bounds in bytes, and the least bytes for the nursery. */
interface Room {
  readonly share: number;
  readonly least: number;
  readonly most: number;
  readonly nursery: number;
}

/** The share alone would be 170 MiB at a million pods. */
const CALM: Room = { share: 0.1, least: 0, most: 96 * MIB, nursery: 0 };
/** The first lists leave little garbage to find, and the API server may need the other core. The members fill the room. */
const LISTING: Room = { ...CALM, share: 0.4, most: Infinity };
/** With less, collecting takes a third of the time that a flood has. */
const FLOODED: Room = { ...CALM, share: 0.15, least: 40 * MIB, nursery: 8 * MIB };
/** Collecting the nursery takes longer in a larger heap, so it must be done less often there. */
const NURSERY_SHARE = 1 / 30;

function sizeHeap(room: Room): void {
  const used = getHeapStatistics().used_heap_size;
  const nursery = getHeapSpaceStatistics().find(({ space_name: name }) => name === "new_space")?.space_size;
  const isCramped = nursery !== undefined && nursery < Math.max(room.nursery, used * NURSERY_SHARE);
  setFlagsFromString(`--semi-space-growth-factor=${isCramped ? 2 : 1}`);
  const garbage = clamp(used * room.share, room.least, room.most);
  setFlagsFromString(`--heap-growing-percent=${Math.round((100 * garbage) / used)}`);
}

/** V8 sizes its heap for the machine: it lets garbage pile up to four times what is live, and grows the nursery to 48 MiB. */
export function keepHeapSmall(): void {
  sizeHeap(CALM);
  // Waking other threads to help collect so little, dozens of times a second, costs more than they save.
  setFlagsFromString("--no-parallel-scavenge");
  setFlagsFromString("--no-concurrent-array-buffer-sweeping");
  // The second optimising compiler, which Node 24 has, takes 40 MiB while it works.
  setFlagsFromString("--no-maglev");
}

const isAboutEvents = (change: Change): boolean => "resource" in change && change.resource === "events";

/**
 * Gives a function to call for every change, which keeps the heap's settings in step with the load. The optimising
 * compiler takes 12 MiB and saves no time on a small cluster, so it is off until changes or incidents are many.
 */
export function growWithLoad(): (change: Change, incidents: number) => void {
  let [changes, isBusy, isSynced] = [0, false, false];
  let reviewedAt = 0;
  setFlagsFromString("--no-opt");

  return (change, incidents) => {
    const wasSynced = isSynced;
    isSynced ||= change.type === "synced";
    if (isSynced === wasSynced && ++changes % FLOOD.changes !== 0) return;
    const isFlood = wasSynced && performance.now() - reviewedAt < FLOOD.withinMs;
    // The end of the first lists must not pass for the start of a flood.
    reviewedAt = wasSynced ? performance.now() : -Infinity;
    // Even a quiet cluster has its events listed again now and then.
    const hasManyChanges = wasSynced ? isFlood && !isAboutEvents(change) : changes >= BUSY.objects;
    if (!isBusy && (hasManyChanges || incidents >= BUSY.incidents)) {
      isBusy = true;
      setFlagsFromString("--opt");
    }
    sizeHeap(!isBusy ? CALM : !isSynced ? LISTING : isFlood ? FLOODED : CALM);
  };
}
