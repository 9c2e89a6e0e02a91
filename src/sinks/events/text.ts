/** An Event's name and message, within the API server's limits. */
import { createHash } from "node:crypto";
import { truncate, withoutControls } from "../../text/redact.js";
import type { ObjectReference } from "./owner.js";

/** What events.k8s.io allows for a note. The core API takes more, but the same Event is served by both. */
const MAX_MESSAGE_BYTES = 1024;
/** A link that was cut would not open, so a longer one is left out. */
const MAX_LINK_BYTES = 600;
/** A name has at most 253 characters, and the rest of it takes 24. */
const MAX_STEM_LENGTH = 200;

export function digestOf(...parts: readonly string[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 16);
}

/** No time goes into it: replicas and restarts may date a spell differently, and must still arrive at one Event. */
export function eventName({ name, uid }: ObjectReference, reason: string, cause: string): string {
  const words = name
    .toLowerCase()
    .slice(0, MAX_STEM_LENGTH)
    .match(/[a-z0-9]+/g) ?? ["workload"];
  return `${words.join("-")}.holdup-${digestOf(uid, reason, cause)}`;
}

export function linkTo({ namespace, kind, name }: ObjectReference, externalUrl: string): string {
  return `${externalUrl}/?${new URLSearchParams({ namespace, kind, workload: name, show: "all" }).toString()}`;
}

/** One line. The link comes last and has no full stop after it, so that a terminal opens it. */
export function messageOf(sentences: readonly (string | undefined)[], link?: string): string {
  const tail = link !== undefined && Buffer.byteLength(link) <= MAX_LINK_BYTES ? ` More: ${link}` : "";
  const whole = withoutControls(sentences.join(" ")).replace(/\s+/g, " ").trim();
  const room = MAX_MESSAGE_BYTES - Buffer.byteLength(tail);
  let text = truncate(whole, room);
  // A character takes up to three bytes for each unit of its length.
  while (Buffer.byteLength(text) > room)
    text = truncate(whole, text.length - Math.ceil((Buffer.byteLength(text) - room) / 3));
  return text + tail;
}
