/** The containers' logs in a folder: of `kubectl cluster-info dump`, a support bundle or `must-gather`. */
import { createReadStream } from "node:fs";
import { relative, sep } from "node:path";
import { Tail } from "../../resources/excerpts/logs.js";
import type { PodRecord } from "../../resources/records.js";
import { type Budget, readText } from "../files/text.js";
import type { Dump } from "./dump.js";
import type { LogOwner, Sink } from "./sink.js";
import { Splitter } from "./split.js";

const EXTENSION = /\.(?:txt|log(?:\.gz)?)$/i;
const PREVIOUS = /(?:^|[-_.])prev(?:ious)?$/;

/** The ways to cut a file's name into a pod's name and what follows it. */
function cutsOf(stem: string): [pod: string, rest: string][] {
  return [
    [stem, ""],
    ...Array.from(stem.matchAll(/[-_.]/g), ({ index }): [string, string] => [
      stem.slice(0, index),
      stem.slice(index + 1),
    ]),
  ];
}

function containerOf({ spec }: PodRecord, words: readonly string[]): string | undefined {
  const named = spec.containers.find(({ name }) => words.includes(name));
  const [only, another] = spec.containers;
  return (named ?? (another || words.some(Boolean) ? undefined : only))?.name;
}

/** Tools lay logs out as `POD/CONTAINER.log`, `POD/CONTAINER/.../current.log` or `POD-CONTAINER.log`. */
function ownerOf(parts: readonly string[], dump: Dump): LogOwner | undefined {
  const name = parts.at(-1)?.replace(EXTENSION, "") ?? "";
  const previous = PREVIOUS.test(name);
  const stem = name.replace(PREVIOUS, "").replace(/^(?:current|logs)$/, "");
  const folders = parts.slice(0, -1);
  const ways = [
    ...folders.map((pod, index): [string, string[]] => [pod, [...folders.slice(index + 1), stem]]),
    ...cutsOf(stem).map(([pod, rest]): [string, string[]] => [pod, [rest]]),
  ];
  for (const [pod, words] of ways) {
    const namesakes = dump.excerpts.troubledPods(pod);
    // A pod of the same name in another namespace may be the one that is meant.
    const found =
      namesakes.find(({ namespace }) => folders.includes(namespace)) ??
      (dump.excerpts.countOf(pod) === 1 ? namesakes[0] : undefined);
    const container = found && containerOf(found, words);
    if (container !== undefined && found) return { namespace: found.namespace, pod, container, previous };
  }
  return undefined;
}

/** What stands outside the markers is not read: it would be some program's words, and no object of the cluster's. */
function onlyLogs({ excerpts }: Dump): Sink {
  const ignore = (): void => undefined;
  return { item: ignore, document: ignore, unreadable: ignore, problem: ignore, log: excerpts.addLog.bind(excerpts) };
}

/** Only the logs of pods that are in trouble are opened. */
export async function readLogFile(path: string, root: string, dump: Dump, budget: Budget): Promise<void> {
  const parts = relative(root, path).split(sep);
  // kubectl writes all of a pod's logs into this file, each between markers that say whose it is.
  if (parts.at(-1) === "logs.txt") {
    if (dump.excerpts.troubledPods(parts.at(-2) ?? "").length === 0) return;
    const splitter = new Splitter(onlyLogs(dump));
    for await (const chunk of readText(createReadStream(path), budget)) splitter.write(chunk);
    splitter.end();
    return;
  }
  const owner = EXTENSION.test(path) ? ownerOf(parts, dump) : undefined;
  if (!owner) return;
  const tail = new Tail();
  for await (const chunk of readText(createReadStream(path), budget)) tail.add(chunk);
  dump.excerpts.addLog(owner, tail.end());
}
