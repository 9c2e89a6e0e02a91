/** Which of a volume's failures to report: a later, vaguer one must not hide the error that led to it. */
import type { EventRecord } from "../../resources/records.js";
import { VOLUME_TRAPS } from "../wordings/traps/volumes.js";
import { SYMPTOMS, VAGUE_FAILURES, VOLUME_FAILURES } from "../wordings/volumes.js";
import { latest } from "./pods.js";
import { firstRow } from "./wording.js";

const [VAGUE, SYMPTOM, SPECIFIC] = [0, 1, 2];

/** Higher for a message that tells more. One that is not recognised counts as specific: it may be a new error. */
export function detailIn(message: string): number {
  const row = firstRow(VOLUME_FAILURES, message);
  if (row) return row.symptom ? SYMPTOM : SPECIFIC;
  const trap = firstRow(VOLUME_TRAPS, message);
  if (trap && !trap.symptom) return SPECIFIC;
  if (VAGUE_FAILURES.test(message)) return VAGUE;
  return trap || SYMPTOMS.test(message) ? SYMPTOM : SPECIFIC;
}

/** The newest of those that tell the most. */
export function mostTelling(events: readonly EventRecord[]): EventRecord | undefined {
  if (events.length < 2) return events[0];
  const details = new Map(events.map((event) => [event, detailIn(event.message)]));
  const most = Math.max(...details.values());
  return latest(events, (event) => details.get(event) === most);
}
