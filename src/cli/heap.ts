import { setFlagsFromString } from "node:v8";

/**
 * V8 sizes its heap for the machine: it lets garbage pile up to four times what is live, and grows the nursery to
 * 48 MiB or more. These flags are read at each collection, so they work after start-up, however node was started.
 */
export function keepHeapSmall(): void {
  setFlagsFromString("--heap-growing-percent=30");
  setFlagsFromString("--semi-space-growth-factor=1");
  // V8 shrinks an idle nursery to 1 MiB, and here it stays so. Waking other threads to help collect so little, dozens
  // of times a second, costs more than they save.
  setFlagsFromString("--no-parallel-scavenge");
  setFlagsFromString("--no-concurrent-array-buffer-sweeping");
}
