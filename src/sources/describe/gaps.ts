/** What holdup says of the things that describe text leaves out. */
import { text } from "../../resources/shared/values.js";
import { NotADump, SAVE_COMMAND } from "../files/problems.js";
import { rowsOf } from "./events.js";
import { kindOf } from "./kinds.js";
import type { Description } from "./outline.js";
import type { PrintedPod } from "./printed-pod.js";

export const NOTE =
  "this is kubectl describe text. It does not say when it was printed, so times are estimates (~) and a wait may be longer than shown. " +
  "It cannot show pods that were never created, nodes, logs, affinity, scheduling gates or finalizers. " +
  `For those, give holdup a dump: ${SAVE_COMMAND}`;

const PASTE_ALL = "Give holdup all that kubectl describe pod NAME prints, from its Name line to its last event";
const MOST_NAMED = 3;

function some(names: readonly string[]): string {
  const more = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

export const titleOf = ({ namespace, name }: PrintedPod): string => text(`${namespace}/${name}`) ?? "";

function kindsOf(others: readonly Description[]): string {
  return some([...new Set(others.map((each) => kindOf(each) ?? "another kind"))]);
}

/** Where no pod could be read. `problems` are about those that were cut. */
export function refusal(problems: readonly string[], others: readonly Description[]): NotADump {
  const finding = problems[0]
    ? `is kubectl describe text with no whole pod in it (${problems[0]})`
    : `is kubectl describe text of ${kindsOf(others)}, and of no pod`;
  return new NotADump(finding, { advice: `${PASTE_ALL}, or save the objects with: ${SAVE_COMMAND}` });
}

/** A controller that cannot create its pods must not vanish from the answer without a word. */
export function passedOver(others: readonly Description[]): string[] {
  if (others.length === 0) return [];
  const refused = others
    .filter(({ events = [] }) => rowsOf(events).some(({ reason }) => reason === "FailedCreate"))
    .map((each) => `${kindOf(each) ?? "object"} ${text(each.name) ?? ""}`);
  const trouble = refused.length
    ? ` Events say that pods could not be created for ${some([...new Set(refused)])}; a dump shows why.`
    : "";
  return [`only pods and volume claims are read, so the text of ${kindsOf(others)} is passed over.${trouble}`];
}

const isUnwell = ({ status, conditions }: PrintedPod): boolean =>
  status !== "Succeeded" && (status === "Terminating" || conditions.get("Ready") !== "True");

/** Pods of which the text says too little, and which would otherwise seem to have nothing holding them up. */
export function gapsIn(pods: readonly PrintedPod[]): string[] {
  const gaps: [says: (names: string) => string, test: (pod: PrintedPod) => boolean][] = [
    [
      (names) => `the Events of ${names} are cut off, and they hold most causes and the length of the wait.`,
      (pod) => !pod.showsEvents && (isUnwell(pod) || pod.containers.some(({ restarts }) => restarts > 0)),
    ],
    [
      (names) =>
        `no node and no events are shown for ${names}, so the text cannot tell whether a scheduling gate, a volume claim or the scheduler is the cause, or for how long.`,
      ({ node, status, showsEvents, events }) => !node && status === "Pending" && showsEvents && events.length === 0,
    ],
    [
      (names) => `no events are left for ${names}, so the text may show neither the cause nor the length of the wait.`,
      (pod) => !!pod.node && pod.status !== "Failed" && isUnwell(pod) && pod.showsEvents && pod.events.length === 0,
    ],
  ];
  return gaps.flatMap(([says, test]) => (pods.some(test) ? says(some(pods.filter(test).map(titleOf))) : []));
}
