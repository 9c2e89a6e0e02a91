import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { StateSaver } from "../../src/sinks/state/saver.js";
import type { ApiObject } from "./objects.js";
import { type Rig, rig, type RigOptions } from "./rig.js";

/** A new pipeline that starts from the old one's state file, and finds `objects`. */
export async function restarted(
  { pipeline }: Rig,
  objects: ApiObject[],
  start: number,
  options: RigOptions = {},
): Promise<Rig> {
  const folder = mkdtempSync(join(tmpdir(), "holdup-state-"));
  try {
    const saver = new StateSaver(join(folder, "state.jsonl"), "lab", (warning) => {
      throw new Error(warning);
    });
    await saver.save(pipeline);
    return rig(objects, { ...options, start, saved: await saver.load() });
  } finally {
    rmSync(folder, { recursive: true });
  }
}
