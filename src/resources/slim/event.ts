import { isUsefulEvent } from "../useful-events.js";
import type { EventRecord } from "../records.js";
import type { Identity } from "../../model/values.js";
import { withoutPrograms } from "../../text/secrets/programs.js";
import { createdAtOf, MalformedObjectError } from "./meta.js";
import { count, message, object, type Raw, text, time, word } from "./values.js";

const COMBINED = /^\(combined from similar events\): /;
/** A kubelet names a static pod by the hash of its manifest, which is not the uid of its mirror in the API. */
const MIRROR_HASH = /^[0-9a-f]{32}$/;
const CONTAINER_PATH = /^spec\.\w+\{([^}]+)\}$/;

/** Reads `v1` and `events.k8s.io/v1` events, whether they count repeats in `count` or in `series`. */
export function slimEvent(raw: Raw, { namespace, name, uid }: Identity): EventRecord | undefined {
  const warning = raw.type === "Warning";
  const reason = word(raw.reason) ?? "";
  if (!isUsefulEvent(warning, reason)) return undefined;
  const about = subjectOf(object(raw.involvedObject ?? raw.regarding), name);
  // Whoever may write events in one namespace must not get to speak of another's pods.
  const storedIn = text(object(raw.metadata).namespace);
  if (storedIn !== undefined && about.namespace !== "" && about.namespace !== storedIn) return undefined;
  const series = object(raw.series);
  const written = raw.message ?? raw.note;
  const last = time(series.lastObservedTime) ?? time(raw.lastTimestamp ?? raw.deprecatedLastTimestamp);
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
    count: count(series.count) || count(raw.count ?? raw.deprecatedCount) || 1,
  };
}

function messageOf(written: unknown, reason: string): string {
  const clean = message(typeof written === "string" ? written.replace(COMBINED, "") : undefined) ?? "";
  // An event does not show whether a container's program came from a variable. The pod's status has the same error.
  return reason === "Failed" && clean.startsWith("Error: ") ? (message(withoutPrograms(clean)) ?? "") : clean;
}

function subjectOf(raw: Raw, eventName: string): EventRecord["about"] {
  const kind = word(raw.kind) ?? "";
  const name = text(raw.name) ?? "";
  const uid = text(raw.uid);
  if (kind === "" && name === "") throw new MalformedObjectError(`Event ${eventName} names no involved object`);
  return {
    kind,
    namespace: word(raw.namespace) ?? "",
    name,
    // A kubelet gives its node's name as the uid.
    uid: uid === undefined || uid === name || MIRROR_HASH.test(uid) ? undefined : uid,
    container: word(CONTAINER_PATH.exec(text(raw.fieldPath) ?? "")?.[1]),
  };
}
