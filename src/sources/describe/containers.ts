/** One container of a described pod, as it is printed. */
import type { Seconds } from "../../model/values.js";
import type { Raw } from "../../resources/shared/values.js";
import { dateOf, find, itemsOf, numberOf, quantitiesOf, under, valueOf } from "./fields.js";
import type { Field } from "./outline.js";
import { type Probe, probeOf } from "./probes.js";

export interface Run {
  readonly kind: "Waiting" | "Running" | "Terminated";
  readonly reason?: string;
  readonly message?: string;
  readonly exitCode?: number;
  readonly startedAt?: Seconds;
  readonly finishedAt?: Seconds;
}

export interface Port {
  readonly containerPort: number;
  readonly protocol?: string;
  readonly hostPort?: number;
  /** kubectl prints it from 1.34 on. */
  readonly name?: string;
}

export interface Container {
  readonly name: string;
  readonly isInit: boolean;
  readonly image?: string;
  readonly ports: readonly Port[];
  readonly probes: Readonly<Partial<Record<ProbeType, Probe>>>;
  /** The Secrets and ConfigMaps that its env comes from. */
  readonly sources: readonly string[];
  /** The rest of its spec. */
  readonly spec: Raw;
  /** Absent until the kubelet has reported. */
  readonly state?: Run;
  readonly last?: Run;
  readonly ready: boolean;
  readonly restarts: number;
  /** The text ends before it says whether the container is ready. */
  readonly isCut: boolean;
}

export type ProbeType = "Liveness" | "Readiness" | "Startup";

/** `shift` is added to every time. */
function runOf(field: Field | undefined, shift: number): Run | undefined {
  const kind = field?.value;
  if (!field || (kind !== "Waiting" && kind !== "Running" && kind !== "Terminated")) return undefined;
  const { children } = field;
  const timeOf = (key: string): Seconds | undefined => {
    const at = dateOf(valueOf(children, key));
    return at && at + shift;
  };
  const exitCode = numberOf(valueOf(children, "Exit Code"));
  // Slimming would take an exit code that was cut off for 0.
  if (kind === "Terminated" && exitCode === undefined) return undefined;
  const [reason, message] = [valueOf(children, "Reason"), valueOf(children, "Message")];
  return { kind, reason, message, exitCode, startedAt: timeOf("Started"), finishedAt: timeOf("Finished") };
}

function portsOf(fields: readonly Field[]): Port[] {
  const listOf = (key: string): (RegExpExecArray | null)[] =>
    (valueOf(fields, key, `${key}s`)?.split(", ") ?? []).map((each) =>
      /^(\d{1,5})(?:\/(\w+))?(?: \((.+)\))?$/.exec(each),
    );
  const onHost = listOf("Host Port");
  return listOf("Port").flatMap((port, index) =>
    port
      ? { containerPort: Number(port[1]), protocol: port[2], name: port[3], hostPort: numberOf(onHost[index]?.[1]) }
      : [],
  );
}

function variableOf(field: Field): { readonly raw: Raw; readonly source?: string } {
  const { key: name, value } = field;
  const [, kind, source] = /^<set to the key '[^']*' (?:in|of) (secret|config map) '([^']*)'>/.exec(value) ?? [];
  if (kind) {
    const reference = kind === "secret" ? "secretKeyRef" : "configMapKeyRef";
    return { raw: { name, valueFrom: { [reference]: { name: source } } }, source };
  }
  const fieldPath = /\(v1:([^()]+)\)$/.exec(value.slice(-400))?.[1];
  return {
    raw: fieldPath ? { name, valueFrom: { fieldRef: { fieldPath } } } : { name, value: itemsOf(field).join("\n") },
  };
}

function containerOf({ key: name, children: fields }: Field, isInit: boolean, shift: number): Container {
  const env = under(fields, "Environment", "Environment Variables").map(variableOf);
  const envFrom = under(fields, "Environment Variables from").map(({ text }) => text.split(/ +/, 2));
  const state = runOf(find(fields, "State"), shift);
  return {
    ...{ name, isInit, state },
    image: valueOf(fields, "Image"),
    ports: portsOf(fields),
    probes: {
      Liveness: probeOf(valueOf(fields, "Liveness")),
      Readiness: probeOf(valueOf(fields, "Readiness")),
      Startup: probeOf(valueOf(fields, "Startup")),
    },
    sources: [...env.flatMap(({ source }) => source ?? []), ...envFrom.flatMap(([source]) => source ?? [])],
    spec: {
      command: itemsOf(find(fields, "Command")),
      args: itemsOf(find(fields, "Args")),
      resources: quantitiesOf(fields),
      env: env.map(({ raw }) => raw),
      envFrom: envFrom.map(([name, kind]) => ({ [kind === "Secret" ? "secretRef" : "configMapRef"]: { name } })),
    },
    last: runOf(find(fields, "Last State", "Last Termination State"), shift),
    ready: valueOf(fields, "Ready") === "True",
    restarts: numberOf(valueOf(fields, "Restart Count")) ?? 0,
    isCut: state
      ? state.kind === "Running" && !/^(?:True|False)$/.test(valueOf(fields, "Ready") ?? "")
      : !!find(fields, "State", "Container ID"),
  };
}

/** Init containers first. Ephemeral ones hold no pod up, and are left out. */
export function containersOf(fields: readonly Field[], shift: number): Container[] {
  const listOf = (heading: string): Field[] => under(fields, heading).filter(({ key, value }) => key && !value);
  return [
    ...listOf("Init Containers").map((field) => containerOf(field, true, shift)),
    ...listOf("Containers").map((field) => containerOf(field, false, shift)),
  ];
}

export const isRunning = ({ state }: Container): boolean => state?.kind === "Running";

export const hasRun = ({ state, last, restarts }: Container): boolean =>
  restarts > 0 || last !== undefined || (state !== undefined && state.kind !== "Waiting");

export const hasSucceeded = ({ state }: Container): boolean => state?.exitCode === 0;

/** When its newest run began. */
export const lastStartOf = ({ state, last }: Container): Seconds | undefined => state?.startedAt ?? last?.startedAt;
