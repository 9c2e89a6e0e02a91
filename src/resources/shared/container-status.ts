/** The status of one of a pod's containers. */
import { type FieldsOf, message as table } from "../../kube/codec/protobuf/message.js";
import type { Seconds } from "../../model/values.js";
import { readOutput } from "../../text/output/index.js";
import { MAX_MESSAGE_LENGTH } from "../../text/redact.js";
import { withoutPrograms } from "../../text/secrets/programs.js";
import { outputSchema } from "./output.js";
import type { RawPodSpec } from "./pod-spec.js";
import { type Infer, schema } from "./schema.js";
import { count, integer, joined, message, time, withRare, word } from "./values.js";

const TERMINATED = table({
  exitCode: [1, "int"],
  reason: [3, "string"],
  message: [4, "string"],
  startedAt: [5, "time"],
  finishedAt: [6, "time"],
});

const STATE = table({
  waiting: [1, table({ reason: [1, "string"], message: [2, "string"] })],
  running: [2, table({ startedAt: [1, "time"] })],
  terminated: [3, TERMINATED],
});

export const CONTAINER_STATUS = table({
  name: [1, "string"],
  state: [2, STATE],
  lastState: [3, STATE],
  ready: [4, "bool"],
  restartCount: [5, "int"],
  started: [9, "bool"],
});

const terminationSchema = schema((kit) =>
  kit.object({
    exitCode: kit.integer,
    reason: kit.name.optional(),
    /** Kept only for a start error: otherwise it is the container's own output. */
    message: kit.message.optional(),
    /** What that output says. */
    output: outputSchema(kit).optional(),
    /** Absent where the runtime wrote 1970. */
    startedAt: kit.seconds.optional(),
    finishedAt: kit.seconds.optional(),
  }),
);
export type Termination = Infer<typeof terminationSchema>;

export const containerStatusSchema = schema((kit) =>
  kit.object({
    name: kit.name,
    ready: kit.flag,
    started: kit.flag,
    restarts: kit.count,
    runningSince: kit.seconds.optional(),
    waiting: kit.object({ reason: kit.name.optional(), message: kit.message.optional() }).optional(),
    terminated: terminationSchema(kit).optional(),
    last: terminationSchema(kit).optional(),
  }),
);
export type ContainerStatus = Infer<typeof containerStatusSchema>;

/** containerd's and CRI-O's word, and Docker's. With any other reason the message is the container's own output. */
const START_ERRORS = new Set<unknown>(["StartError", "ContainerCannotRun"]);

export function slimContainerStatus(
  raw: FieldsOf<typeof CONTAINER_STATUS>,
  spec: RawPodSpec | undefined,
  createdAt: Seconds,
): ContainerStatus {
  const running = raw.state?.running;
  const waiting = raw.state?.waiting;
  const always = {
    name: word(raw.name) ?? "",
    ready: raw.ready === true,
    // Kubelets that predate startup probes do not write `started`.
    started: typeof raw.started === "boolean" ? raw.started : running !== undefined,
    restarts: count(raw.restartCount) ?? 0,
    // Only this field says that the container runs, so a bad time must not remove it.
    runningSince: running && (time(running.startedAt) ?? createdAt),
  };
  return withRare(always, {
    waiting: waiting && { reason: word(waiting.reason), message: startError(waiting.message, spec, raw.name) },
    terminated: slimTermination(raw.state?.terminated, spec, raw.name),
    last: slimTermination(raw.lastState?.terminated, spec, raw.name),
  });
}

function slimTermination(
  raw: FieldsOf<typeof TERMINATED> | undefined,
  spec: RawPodSpec | undefined,
  name: unknown,
): Termination | undefined {
  if (!raw) return undefined;
  const exitCode = integer(raw.exitCode) ?? 0;
  const isStartError = START_ERRORS.has(raw.reason);
  return {
    exitCode,
    reason: word(raw.reason),
    message: isStartError ? startError(raw.message, spec, name) : undefined,
    output: isStartError || exitCode === 0 ? undefined : outputOf(raw.message),
    startedAt: time(raw.startedAt),
    finishedAt: time(raw.finishedAt),
  };
}

/** The API server keeps 4 KiB of a termination message. A file may hold more. */
function outputOf(value: unknown): Termination["output"] {
  return typeof value === "string" && value !== "" ? readOutput(value.slice(-MAX_MESSAGE_LENGTH)) : undefined;
}

function firstItem(list: unknown): string | Buffer | undefined {
  const items: readonly unknown[] = Array.isArray(list) ? list : [list];
  return items.find((item) => typeof item === "string" || Buffer.isBuffer(item));
}

/** The runtime's error, without the program's name where the container's spec takes that from a variable. */
export function startError(value: unknown, spec: RawPodSpec | undefined, name: unknown): string | undefined {
  const clean = message(value);
  if (clean === undefined) return undefined;
  const container = joined(spec?.initContainers, spec?.containers).find((each) => each.name === name);
  const program = firstItem(container?.command) ?? firstItem(container?.args);
  return program?.includes("$(") ? message(withoutPrograms(clean)) : clean;
}
