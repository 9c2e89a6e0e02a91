/** A fault of a Service, and the conclusion that it is the root cause. */
import type { Evidence, ObjectRef } from "../../../model/blocker.js";
import type { Seconds } from "../../../model/values.js";
import type { REASONS } from "../../../model/vocabulary.js";
import type { ServiceRecord } from "../../../resources/records.js";
import { rootCause } from "../../support/root-cause.js";
import type { Conclusion } from "../facts.js";
import type { Target } from "./resolve.js";

export interface Fault extends Omit<Conclusion, "says" | "rootCause"> {
  readonly reason: (typeof REASONS.Dependencies)[number];
  /** Such as `Service data/pg, which does not exist`. */
  readonly clause: string;
  readonly object?: ObjectRef;
  readonly evidence: readonly string[];
  /** When it began, where that is known. */
  readonly since?: Seconds;
}

export function refOf({ namespace, name }: Omit<Target, "service">): Required<ObjectRef> {
  return { kind: "Service", namespace, name };
}

/** As `kubectl -l` takes it. */
export function selectorOf({ selector = {} }: ServiceRecord): string {
  return Object.entries(selector)
    .map(([key, value]) => `${key}=${value}`)
    .join(",");
}

/** `lead` is the start of a sentence that the Service's name goes on from. */
export function blame(
  { reason, clause, object, evidence, ...rest }: Fault,
  lead: string,
  ...pointers: readonly Evidence[]
): Conclusion {
  const [decisive, ...others] = pointers;
  return {
    ...rest,
    says: `${lead} ${clause}.`,
    rootCause: rootCause(reason, object, decisive, ...evidence, ...others),
  };
}
