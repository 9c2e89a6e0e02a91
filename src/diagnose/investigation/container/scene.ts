/** All that is known of the container that holds a pod up. */
import type { Evidence } from "../../../model/blocker.js";
import type { Finding } from "../../../model/diagnosis.js";
import type { Output } from "../../../model/output.js";
import type {
  ContainerDetails,
  ContainerSpec,
  ContainerStatus,
  DetailsRecord,
  PodRecord,
  Termination,
} from "../../../resources/records.js";
import type { Conclusion, Inquiry } from "../facts.js";

/** What the program said, and where. */
export interface Words extends Output {
  /** The line, and whose it is if not this pod's. */
  readonly evidence: readonly Evidence[];
}

export interface Scene {
  readonly finding: Finding;
  readonly inquiry: Inquiry;
  readonly pod: PodRecord;
  readonly spec: ContainerSpec;
  readonly status: ContainerStatus;
  /** The run that ended, unless the trouble is with the one that goes on. */
  readonly run?: Termination;
  readonly podDetails?: DetailsRecord;
  readonly details?: ContainerDetails;
  readonly words?: Words;
  /** A log was read, though it may have been empty. */
  readonly hasLog: boolean;
}

/** What to say of one class of words. `evidence` is from the spec or the cluster. */
export type Advice = Required<Pick<Conclusion, "says" | "hint">> & { readonly evidence?: string };

/** Programs go on without these, and complain of them all the while. */
export const TELEMETRY =
  /otel|otlp|opentelemetry|jaeger|zipkin|\btempo\b|statsd|datadog|sentry|collector|\bapm\b|pyroscope|\bspans\b/i;
const TELEMETRY_PORTS = new Set([4317, 4318, 6831, 8125, 8126, 9411, 14_250, 14_268]);

function isAboutTelemetry({ line, host = "", port = 0, reason }: Output): boolean {
  const isRemote = reason === undefined || reason === "ConnectionFailed" || reason === "NameNotResolved";
  return isRemote && (TELEMETRY.test(line) || TELEMETRY.test(host) || TELEMETRY_PORTS.has(port));
}

const harmless = ({ line, listens }: Output): Output => ({ line, listens, tone: "neutral" });

export function wordsOf(output: Output, source: Evidence["source"], ...more: readonly Evidence[]): Words {
  return { ...output, evidence: [{ source, text: output.line }, ...more] };
}

function weightOf(words: Words | undefined): number {
  return words ? 1 + (words.reason ? 4 : 0) + (words.tone === "neutral" ? 0 : 2) + (words.host ? 1 : 0) : 0;
}

/** The first wins a tie. */
export function mostTelling(first: Words | undefined, second: Words | undefined): Words | undefined {
  return weightOf(second) > weightOf(first) ? second : first;
}

export function sceneOf(about: Pick<Scene, "finding" | "inquiry" | "pod" | "spec" | "status" | "run">): Scene {
  const { inquiry, pod, spec, status, run } = about;
  const podDetails = inquiry.lookups.details(pod);
  const log = inquiry.lookups.log(pod, status, run !== undefined);
  const borrowed: Evidence[] =
    log && log.pod !== pod.name
      ? [{ source: "cluster", text: `The log is that of pod ${log.pod}, which has the same revision and symptom.` }]
      : [];
  const isFatal = run !== undefined && about.finding.blocker.cause !== "ProbeFailed";
  const output = log?.output && !isFatal && isAboutTelemetry(log.output) ? harmless(log.output) : log?.output;
  const logged = output && wordsOf(output, "log", ...borrowed);
  const words = mostTelling(run?.output && wordsOf(run.output, "terminationMessage"), logged);
  return {
    ...about,
    podDetails,
    details: podDetails?.containers.find(({ name }) => name === spec.name),
    words: words && { ...words, listens: logged?.listens ?? words.listens },
    hasLog: log !== undefined,
  };
}
