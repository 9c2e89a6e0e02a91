/** What the description of a pod says, before anything is worked out from it. */
import type { Seconds } from "../../model/values.js";
import { attributed } from "./attribution.js";
import { type Container, containersOf } from "./containers.js";
import { type EventRow, rowsOf } from "./events.js";
import { ageOf, dateOf, find, numberOf, under, valueOf } from "./fields.js";
import type { Description, Field } from "./outline.js";

export interface PrintedPod {
  readonly fields: readonly Field[];
  readonly namespace: string;
  readonly name: string;
  readonly node?: string;
  readonly hostIp?: string;
  /** The phase, or `Terminating`. */
  readonly status?: string;
  readonly startTime?: Seconds;
  /** How long ago its grace period ended. Negative while that lasts. */
  readonly overdue?: number;
  readonly grace?: number;
  readonly containers: readonly Container[];
  /** By type: `True`, `False` or `Unknown`. */
  readonly conditions: ReadonlyMap<string, string>;
  /** By type: the status of each readiness gate, or `<none>`. */
  readonly gates: ReadonlyMap<string, string>;
  readonly events: readonly EventRow[];
  /** It has an `Events:` line, so that no rows means no events. */
  readonly showsEvents: boolean;
}

/** For a pod that runs somewhere, in a paste from which the node was taken out. */
const SOME_NODE = "NODE";
/** Far more than the API server keeps for any pod in an hour. */
const MOST_EVENTS = 1000;
const MOST_CONTAINERS = 500;

export function statusOf(fields: readonly Field[]): string | undefined {
  return /^(?:Pending|Running|Succeeded|Failed|Unknown|Terminating)\b/.exec(valueOf(fields, "Status") ?? "")?.[0];
}

function tableOf(fields: readonly Field[], heading: string): Map<string, string> {
  const rows = under(fields, heading).map(({ text }) => /^(\S+) +(True|False|Unknown|<none>)$/.exec(text));
  return new Map(rows.flatMap((row) => (row ? [[row[1] ?? "", row[2] ?? ""] as const] : [])));
}

/** `shift` is added to every time. */
export function printedPod({ name = "", fields, events: lines }: Description, shift = 0): PrintedPod {
  const containers = containersOf(fields, shift).slice(0, MOST_CONTAINERS);
  const events = rowsOf(lines ?? [])
    .slice(-MOST_EVENTS)
    .map((row) => attributed(row, containers));
  const scheduled = events.find(({ reason }) => reason === "Scheduled")?.message ?? "";
  const [, namespace = "default", assigned] =
    /^Successfully assigned (?:([^\s/]+)\/)?\S+ to (\S+)/.exec(scheduled) ?? [];
  const conditions = tableOf(fields, "Conditions");
  const [node, hostIp] = valueOf(fields, "Node")?.split("/") ?? [];
  const isPlaced = conditions.get("PodScheduled") === "True" || containers.some(({ state }) => state);
  const startTime = dateOf(valueOf(fields, "Start Time"));
  const lasts = /^Terminating \(lasts (\S+)\)/.exec(valueOf(fields, "Status") ?? "")?.[1];
  return {
    ...{ fields, name, hostIp, containers, conditions, events },
    namespace: valueOf(fields, "Namespace") ?? namespace,
    node: node || (find(fields, "Node") && !isPlaced ? undefined : (assigned ?? (isPlaced ? SOME_NODE : undefined))),
    status: statusOf(fields),
    startTime: startTime && startTime + shift,
    overdue: lasts === "<invalid>" ? -1 : ageOf(lasts),
    grace: numberOf(valueOf(fields, "Termination Grace Period")?.replace(/s$/, "")),
    gates: tableOf(fields, "Readiness Gates"),
    showsEvents: lines !== undefined,
  };
}

/** What was cut out of the text that the pod's state cannot be told without. */
export function lackOf({ fields, status, node, containers, conditions }: PrintedPod): string | undefined {
  if (!status) return "its Status line";
  if (status === "Succeeded" || (status === "Failed" && valueOf(fields, "Reason"))) return undefined;
  if (!node) return (find(fields, "Node") ?? conditions.has("PodScheduled")) ? undefined : "its Node line";
  const reported = containers.filter(({ state, isCut }) => state && !isCut);
  if (reported.length === 0) {
    // A pod that its kubelet has not seen has no states either.
    const isUnseen = status !== "Running" && !conditions.has("Ready") && find(fields, "Volumes", "QoS Class");
    return isUnseen && containers.length > 0 ? undefined : "the state of its containers";
  }
  if (conditions.has("Ready") && containers.every(({ isCut }) => !isCut)) return undefined;
  // The containers that are shown are well, and the trouble may be in what is not.
  const showsTrouble = reported.some(({ ready, state }) => !ready && state?.reason !== "PodInitializing");
  return showsTrouble ? undefined : "its later containers or its Conditions";
}
