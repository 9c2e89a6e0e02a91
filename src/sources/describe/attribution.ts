/** Which container an event is about. Most releases of kubectl leave that out, and one container's failure must not explain another's. */
import type { Container, ProbeType } from "./containers.js";
import type { EventRow } from "./events.js";
import { portIn, portOf } from "./probes.js";

type Clue = (container: Container) => boolean;

const NAMED =
  /^(?:(?:Created|Started|Stopping|Back-off restarting failed) container:? |(?:Init c|C)ontainer (?=\S+ (?:failed|definition)))([a-z\d-]+)/;
/** The kubelet reports these as `Error: ...`, and the container waits with the same message. */
export const CREATE_ERRORS = /^(?:CreateContainer(?:Config)?|RunContainer|Pre(?:Create|Start)Hook)Error$/;
const PULL_ERROR = /^Error: (?:ErrImage\w+|ImagePullBackOff|InvalidImageName|ImageInspectError|RegistryUnavailable)$/;

export function isCreateError({ reason, message }: EventRow): boolean {
  return reason === "Failed" && message.startsWith("Error: ") && !PULL_ERROR.test(message);
}

export function probeTypeOf({ reason, message }: EventRow): ProbeType | undefined {
  const type = reason === "Unhealthy" ? /(Liveness|Readiness|Startup) probe /.exec(message)?.[1] : undefined;
  return type as ProbeType | undefined;
}

/** The surest first. */
function cluesIn(row: EventRow): Clue[] {
  const { message } = row;
  const type = probeTypeOf(row);
  if (type) {
    const port = portIn(message);
    return [
      ({ probes }) => probes[type] !== undefined,
      ({ probes }) => (probes[type]?.httpGet !== undefined) === /probe failed: (?:HTTP probe|Get )/.test(message),
      ({ probes, ports }) =>
        typeof portOf(probes[type]) === "string"
          ? ports.some(({ containerPort }) => containerPort === port)
          : port !== undefined && portOf(probes[type]) === port,
      ({ ready, restarts }) => (type === "Liveness" ? restarts > 0 : !ready),
    ];
  }
  if (isCreateError(row)) {
    const words = new Set(message.split(/["\s/]/));
    return [
      ({ state, last }) => CREATE_ERRORS.test(state?.reason ?? "") || (state?.exitCode ?? last?.exitCode) === 128,
      ({ sources }) => sources.some((name) => words.has(name)),
    ];
  }
  const named = NAMED.exec(message)?.[1];
  const image = /image (?:tag )?"([^"]+)"/.exec(message)?.[1];
  return [({ name }) => name === named, (container) => image !== undefined && container.image === image];
}

/** An event that could be about several containers, or is about the pod, is left as it is. */
export function attributed(row: EventRow, containers: readonly Container[]): EventRow {
  if (row.container !== undefined) return row;
  let suspects: readonly Container[] | undefined;
  for (const clue of cluesIn(row)) {
    const fitting = (suspects ?? containers).filter(clue);
    if (fitting.length > 0) suspects = fitting;
  }
  return suspects?.length === 1 ? { ...row, container: suspects[0]?.name } : row;
}

export function eventsOf({ name }: Container, rows: readonly EventRow[]): EventRow[] {
  return rows.filter(({ container = name }) => container === name);
}

export function failuresOf(container: Container, rows: readonly EventRow[], ...types: ProbeType[]): EventRow[] {
  return eventsOf(container, rows).filter((row) => types.some((type) => probeTypeOf(row) === type));
}
