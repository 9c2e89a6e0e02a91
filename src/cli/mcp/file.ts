import { stat } from "node:fs/promises";
import { firstValueFrom, from, timeout } from "rxjs";
import type { Seconds } from "../../model/values.js";
import { formatDuration, formatTime } from "../../text/time.js";
import { playFile } from "../from-file.js";
import type { Options } from "../options.js";
import { warn } from "../terminal.js";
import { answersOf, selectorNotes } from "./local.js";
import type { Source, View } from "./view.js";

const MOST_WARNINGS = 5;

const ONE_MOMENT =
  "This file shows one moment, so it has only the incidents that lasted then, and none that had ended.";
const RECORDED = "Incidents are known only for the time of the recording, and durations count back from asOf.";

/** Gives a function, since the file's age goes on growing. */
async function read(path: string, options: Options, now: Seconds | undefined): Promise<() => View> {
  const warnings: string[] = [];
  const onWarning = (message: string): void => {
    warn(message);
    warnings.push(message);
  };
  const pipeline = await playFile(path, options, onWarning, now);
  const { kind, newest } = pipeline;
  const more = warnings.length - MOST_WARNINGS;
  const notes = [
    ...(now === undefined ? [] : [`It is judged as of ${formatTime(now)}, because of --now.`]),
    ...warnings.slice(0, MOST_WARNINGS),
    ...(more > 0 ? [`There are ${more} more warnings about the file, on standard error.`] : []),
    ...selectorNotes(options),
  ];
  return () => ({
    ...answersOf(pipeline),
    source: `the file ${path}`,
    namespaces: options.namespace,
    notes: [
      `This is a saved ${kind}, not the live cluster, and shows only what was saved. ` +
        `Its newest time is ${formatTime(newest)}, ${formatDuration(Date.now() / 1000 - newest)} ago.`,
      ...notes,
    ],
    historyNote: kind === "recording" ? RECORDED : ONE_MOMENT,
  });
}

/** It is read at the first call, so that a large file does not hold up the handshake, and again once it has changed. */
export function fileSource(path: string, options: Options, now: Seconds | undefined, seconds: number): Source {
  let last: { readonly version?: string; readonly view: Promise<() => View> } | undefined;
  const tooSlow = (): never => {
    throw new Error(`${path} is still being read after ${seconds} seconds. Ask again.`);
  };
  return {
    async look() {
      const found = await stat(path).catch(() => undefined);
      const version = found && `${found.size} ${found.mtimeMs}`;
      if (!last || last.version !== version) {
        last = { version, view: read(path, options, now) };
        last.view.catch(() => (last = undefined));
      }
      return (await firstValueFrom(from(last.view).pipe(timeout({ first: seconds * 1000, with: tooSlow }))))();
    },
  };
}
