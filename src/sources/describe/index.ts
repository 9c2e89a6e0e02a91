/** The text of `kubectl describe` in; pods, volume claims and their events out, as a dump would hold them. */
import type { Seconds } from "../../model/values.js";
import type { Interests } from "../../resources/changes.js";
import type { Raw } from "../../resources/shared/values.js";
import { horizonOf } from "../dump/clock.js";
import { Warnings } from "../files/problems.js";
import { claimObjects } from "./claim.js";
import { gapsIn, NOTE, passedOver, refusal, titleOf } from "./gaps.js";
import { kindOf } from "./kinds.js";
import { linesOf } from "./lines.js";
import { timesPassed } from "./moment.js";
import { type Description, descriptionsIn } from "./outline.js";
import { podObjects } from "./pod.js";
import { lackOf, type PrintedPod, printedPod } from "./printed-pod.js";

export interface Described {
  readonly objects: readonly Raw[];
  /** When the text was printed: as given, or else as late as the text proves. */
  readonly printedAt: Seconds;
  readonly warnings: readonly string[];
}

export interface Clocks {
  readonly now: Seconds;
  readonly printedAt?: Seconds;
}

/** The output of one command, which is all of one moment. */
interface Output {
  readonly times: Seconds[];
  moment?: Seconds;
}

interface Entry {
  readonly description: Description;
  readonly pod: PrintedPod;
  readonly output: Output;
}

/** Outputs that seem to be closer than this may well be of one sitting. */
const SAME_SITTING = 600;

function sortOut(text: string): { entries: Entry[]; claims: Description[]; others: Description[]; cut: Warnings } {
  const found = {
    entries: [] as Entry[],
    claims: [] as Description[],
    others: [] as Description[],
    cut: new Warnings(),
  };
  let output: Output = { times: [] };
  for (const description of descriptionsIn(linesOf(text))) {
    if (!description.follows) output = { times: [] };
    const { name, line } = description;
    const kind = kindOf(description);
    if (name === undefined) {
      const what =
        description.fields.length === 0 && description.events
          ? "events with no pod above them"
          : "a description whose top is cut off";
      found.cut.add(`line ${line}: skipped ${what}`);
    } else if (kind === "Pod") {
      const pod = printedPod(description);
      const lack = lackOf(pod);
      if (lack) found.cut.add(`line ${line}: skipped pod ${titleOf(pod)}, which lacks ${lack}`);
      else found.entries.push({ description, pod, output });
      output.times.push(...timesPassed(pod));
    } else found[kind === "PersistentVolumeClaim" ? "claims" : "others"].push(description);
  }
  return found;
}

/** Throws NotADump where the text has no pod that can be read. */
export function readDescribed(text: string, interests: Interests, clocks: Clocks): Described {
  const { entries, claims, others, cut } = sortOut(text);
  if (entries.length === 0) throw refusal(cut.list(), [...claims, ...others]);
  const outputs = [...new Set(entries.map(({ output }) => output))];
  const horizon = horizonOf(
    outputs.flatMap(({ times }) => times),
    clocks.now,
  );
  const latestOf = (times: readonly (Seconds | undefined)[]): Seconds | undefined =>
    times.reduce((most, at) => (at !== undefined && at <= horizon && at > (most ?? 0) ? at : most), undefined);
  for (const output of outputs) output.moment = latestOf(output.times);
  const proven = latestOf(outputs.map(({ moment }) => moment));
  const printedAt = Math.max(proven ?? 0, clocks.printedAt ?? proven ?? clocks.now);

  const warnings = new Warnings();
  const newest = new Map<string, Entry>();
  for (const entry of entries) {
    const title = titleOf(entry.pod);
    const rival = newest.get(title);
    if (rival) warnings.add(`pod ${title} is described more than once, and only the newest is read.`);
    if ((rival?.output.moment ?? 0) <= (entry.output.moment ?? Infinity)) newest.set(title, entry);
  }
  // One clock judges all pods. An earlier output is moved up to it, or its pods would seem to have waited in between.
  const shiftOf = ({ output: { moment } }: Entry): number => (proven && moment ? proven - moment : 0);
  const kept = [...newest.values()];
  if (kept.some((entry) => shiftOf(entry) > SAME_SITTING))
    warnings.add(
      "its parts may have been printed at different times. Each pod's waits are as its own part shows them, but the dates of the earlier parts are moved up to the last.",
    );
  const pods = kept.map((entry) => (shiftOf(entry) ? printedPod(entry.description, shiftOf(entry)) : entry.pod));
  return {
    objects: [
      ...pods.flatMap((pod) => podObjects(pod, printedAt, interests)),
      ...claims.flatMap((claim) => claimObjects(claim, printedAt)),
    ],
    printedAt,
    warnings: [...cut.list(), ...warnings.list(), ...passedOver(others), ...gapsIn(pods), NOTE],
  };
}
