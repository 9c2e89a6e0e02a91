import { messageOf } from "../../model/errors.js";
import { isObject } from "../../model/objects.js";
import type { CustomResource, Interests } from "../changes.js";
import type { CustomRecord } from "../records.js";
import type { Identity, Json } from "../../model/values.js";
import { cleanMessage } from "../../text/redact.js";
import { annotationsOf, createdAtOf, MalformedObjectError, ownerOf } from "./meta.js";
import { labels, object, type Raw, time } from "./values.js";

/** Adapters keep three or four levels. */
const MAX_DEPTH = 32;

export function customSlimmer({ group, kind, slim }: CustomResource) {
  return (raw: Raw, { namespace, name, uid }: Identity, interests: Interests): CustomRecord => {
    const metadata = object(raw.metadata);
    let data: Json;
    try {
      data = cleanStrings(slim(raw), MAX_DEPTH) ?? null;
    } catch (cause) {
      const why = cleanMessage(messageOf(cause));
      throw new MalformedObjectError(`${kind} ${namespace}/${name} cannot be read: ${why}`, { cause });
    }
    return {
      type: "custom",
      group,
      kind,
      namespace,
      name,
      uid,
      createdAt: createdAtOf(raw),
      deletedAt: time(metadata.deletionTimestamp),
      owner: ownerOf(metadata, namespace),
      labels: labels(metadata.labels),
      annotations: annotationsOf(metadata, interests.annotations),
      data,
    };
  };
}

function cleanStrings(value: Json | undefined, depth: number): Json | undefined {
  if (typeof value === "string") return cleanMessage(value);
  if (typeof value !== "object" || value === null) return value;
  if (depth === 0) throw new Error(`it is nested more than ${MAX_DEPTH} levels deep`);
  if (!isObject(value)) return value.map((item) => cleanStrings(item, depth - 1) ?? null);
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [cleanMessage(key), cleanStrings(item, depth - 1)]),
  );
}
