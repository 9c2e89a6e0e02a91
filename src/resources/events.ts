import { type FieldsOf, message as table } from "../kube/codec/protobuf/message.js";
import type { Identity } from "../model/values.js";
import { OUTPUT_RULES } from "../text/secrets/output.js";
import { withoutPrograms } from "../text/secrets/programs.js";
import { applyRules } from "../text/secrets/rule.js";
import { builtIn } from "./shared/declaration.js";
import { createdAtOf, groupOf, identityShape, MalformedObjectError, METADATA, withVersion } from "./shared/meta.js";
import { type Infer, schema } from "./shared/schema.js";
import { count, message, text, time, word } from "./shared/values.js";

const REFERENCE = table({
  kind: [1, "string"],
  namespace: [2, "string"],
  name: [3, "string"],
  uid: [4, "string"],
  apiVersion: [5, "string"],
  fieldPath: [7, "string"],
});

const SOURCE = table({ component: [1, "string"] });

const FIELDS = table({
  metadata: [1, METADATA],
  involvedObject: [2, REFERENCE],
  reason: [3, "string"],
  message: [4, "string"],
  source: [5, SOURCE],
  firstTimestamp: [6, "time"],
  lastTimestamp: [7, "time"],
  count: [8, "int"],
  type: [9, "string"],
  eventTime: [10, "time"],
  series: [11, table({ count: [1, "int"], lastObservedTime: [2, "time"] })],
  // The names that events.k8s.io has for the same things. Only dumps hold them.
  regarding: ["json", REFERENCE],
  note: ["json", "string"],
  deprecatedSource: ["json", SOURCE],
  deprecatedFirstTimestamp: ["json", "time"],
  deprecatedLastTimestamp: ["json", "time"],
  deprecatedCount: ["json", "int"],
});

const eventSchema = schema((kit) =>
  kit.object({
    type: kit.literal("event"),
    ...identityShape(kit),
    /** The involved object. `container` comes from its `fieldPath`. */
    about: kit.object({
      /** Absent for the core group, and where the event does not say. */
      group: kit.name.optional(),
      /** Absent for `v1`. */
      version: kit.name.optional(),
      kind: kit.name,
      namespace: kit.name,
      name: kit.name,
      uid: kit.name.optional(),
      container: kit.name.optional(),
    }),
    warning: kit.flag,
    reason: kit.name,
    /** Without the `(combined from similar events): ` prefix. */
    message: kit.message,
    firstAt: kit.seconds,
    lastAt: kit.seconds,
    count: kit.count,
  }),
);
export type EventRecord = Infer<typeof eventSchema>;

export const events = builtIn({
  group: "",
  alsoIn: "events.k8s.io",
  kind: "Event",
  plural: "events",
  namespaced: true,
  type: "event",
  fields: FIELDS,
  schema: eventSchema,
  slim: slimEvent,
});

/** The `source.component` of the Events that holdup writes. */
export const OWN_COMPONENT = "holdup";

/**
 * A release that does not know these keeps them like any Warning. So they hold none of the words that it looks for in a
 * reason, such as `Create`, `Invalid` or `Pod`, and none is a kubelet's.
 */
export const OWN_REASONS = { stuck: "HoldupStuck", failed: "HoldupFailed", recovered: "HoldupRecovered" } as const;

const OWN_REASON_SET: ReadonlySet<string> = new Set(Object.values(OWN_REASONS));

/** holdup's own Events are never evidence. A record has no source, so the reason must be enough to tell them. */
export function hasOwnReason({ reason }: { readonly reason: string }): boolean {
  return OWN_REASON_SET.has(reason);
}

/** `Normal` events that a diagnosis needs. `type=Warning` alone would miss an unending pull, for one. */
const USEFUL_NORMAL = new Set([
  "Pulling",
  "Pulled",
  "Killing",
  "SuccessfulAttachVolume",
  "ExternalProvisioning",
  "FailedBinding",
  "WaitForFirstConsumer",
  "Provisioning",
  "TriggeredScaleUp",
  "NotTriggerScaleUp",
  "Nominated",
  "Preempted",
  "BindingConditionsPending",
  // YuniKorn's.
  "Scheduling",
  "Informational",
  "GangScheduling",
  "SuccessfulCreate",
  "SuccessfulDelete",
  "SuccessfulCreatePod",
  "JobAlreadyActive",
  "CreatedHeadPod",
  "CreatedWorkerPod",
  "CreatedService",
  "CreatedRayCluster",
  "CreatedRayJobSubmitter",
]);

const HARMLESS_WARNINGS = new Set(["MissingClusterDNS", "DNSConfigForming"]);

const COMBINED = /^\(combined from similar events\): /;
/** A kubelet names a static pod by the hash of its manifest, which is not the uid of its mirror in the API. */
const MIRROR_HASH = /^[0-9a-f]{32}$/;
/** What an exec probe printed is a program's own words. The kubelet's own wordings begin otherwise. */
const PROBE_OUTPUT = /^(\w+ probe failed: )(?!Get "|HTTP probe |dial tcp |timeout: |command )([^]+)/;
const TRACEBACK = "\nTraceback (most recent call last):";
const CONTAINER_PATH = /^spec\.\w+\{([^}]+)\}$/;

/** Repeats may be counted in `count` or in `series`. An event that explains nothing gives no record. */
function slimEvent(raw: FieldsOf<typeof FIELDS>, { namespace, name, uid }: Identity): EventRecord | undefined {
  // Operators that are built on kopf post a failed handler's log with a type of their own.
  const warning = raw.type === "Warning" || raw.type === "Error";
  const reason = word(raw.reason) ?? "";
  if (warning ? HARMLESS_WARNINGS.has(reason) : !USEFUL_NORMAL.has(reason)) return undefined;
  // The source also tells the reasons that a later release may add.
  if (hasOwnReason({ reason }) || (raw.source ?? raw.deprecatedSource)?.component === OWN_COMPONENT) return undefined;
  const about = subjectOf(raw.involvedObject ?? raw.regarding, name);
  // Whoever may write events in one namespace must not get to speak of another's pods.
  const storedIn = text(raw.metadata?.namespace);
  if (storedIn !== undefined && about.namespace !== "" && about.namespace !== storedIn) return undefined;
  const { series } = raw;
  const written = raw.message ?? raw.note;
  const last = time(series?.lastObservedTime) ?? time(raw.lastTimestamp ?? raw.deprecatedLastTimestamp);
  const first = time(raw.firstTimestamp ?? raw.deprecatedFirstTimestamp) ?? time(raw.eventTime);
  const firstAt = first ?? last ?? createdAtOf(raw);
  return {
    type: "event",
    namespace,
    name,
    uid,
    about,
    warning,
    reason,
    message: messageOf(written, reason),
    firstAt,
    lastAt: last !== undefined && last > firstAt ? last : firstAt,
    count: count(series?.count) || count(raw.count ?? raw.deprecatedCount) || 1,
  };
}

/** Of a Python traceback only the exception, which follows the last indented line, says anything. */
function withoutFrames(written: string): string {
  const start = written.indexOf(TRACEBACK);
  const end = start < 0 ? -1 : written.indexOf("\n", Math.max(written.lastIndexOf("\n  "), start) + 1);
  return end < 0 ? written : `${written.slice(0, start)} ${written.slice(end + 1)}`;
}

function messageOf(written: unknown, reason: string): string {
  const clean = message(typeof written === "string" ? withoutFrames(written.replace(COMBINED, "")) : undefined) ?? "";
  const [, lead = "", printed] = (reason === "Unhealthy" && PROBE_OUTPUT.exec(clean)) || [];
  if (printed) return message(lead + applyRules(OUTPUT_RULES, printed)) ?? "";
  // An event does not show whether a container's program came from a variable. The pod's status has the same error.
  return reason === "Failed" && clean.startsWith("Error: ") ? (message(withoutPrograms(clean)) ?? "") : clean;
}

function subjectOf(raw: FieldsOf<typeof REFERENCE> | undefined, eventName: string): EventRecord["about"] {
  const kind = word(raw?.kind) ?? "";
  const name = text(raw?.name) ?? "";
  const uid = text(raw?.uid);
  if (!raw || (kind === "" && name === ""))
    throw new MalformedObjectError(`Event ${eventName} names no involved object`);
  const subject = {
    group: word(groupOf(raw.apiVersion)),
    kind,
    namespace: word(raw.namespace) ?? "",
    name,
    // A kubelet gives its node's name as the uid.
    uid: uid === undefined || uid === name || MIRROR_HASH.test(uid) ? undefined : uid,
    container: word(CONTAINER_PATH.exec(text(raw.fieldPath) ?? "")?.[1]),
  };
  return withVersion(subject, raw.apiVersion);
}
