import type { Command } from "commander";
import { filter, firstValueFrom, from, NEVER, race, switchMap, tap, timer } from "rxjs";
import { connect } from "../../kube/connect.js";
import type { Change } from "../../resources/changes.js";
import { createRecording } from "../../sources/recording/write.js";
import { resolveOptions } from "../options.js";
import { stopSignal, warn } from "../terminal.js";
import { duration, named } from "../values.js";
import { clusterChanges, failingEarly } from "../wiring.js";

export async function record(path: string, command: Command): Promise<void> {
  const options = await resolveOptions(command);
  const seconds = named("--duration", command.opts<{ duration?: string }>().duration, duration);
  const client = await connect({ kubeconfig: options.kubeconfig, context: options.context });
  const recording = await createRecording(path);
  const write = (change: Change): void => {
    recording.write({ at: Math.floor(client.clock.now() / 1000), change });
  };

  const changes = failingEarly(clusterChanges(client, options, warn)).pipe(tap(write));
  const timeIsUp = changes.pipe(
    filter(({ type }) => type === "synced"),
    tap(() => {
      warn(`Recording ${client.server}. Ctrl-C stops it.`);
    }),
    switchMap(() => (seconds === undefined ? NEVER : timer(Math.min(seconds * 1000, 2 ** 31 - 1)))),
  );
  try {
    await firstValueFrom(race(from(stopSignal()), timeIsUp));
    // The last line's time is how long the recording lasted, though nothing may have happened for a while.
    write({ type: "synced" });
  } finally {
    await recording.close();
  }
}
