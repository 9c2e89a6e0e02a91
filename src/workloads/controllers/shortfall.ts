import type { Absence } from "../../model/diagnosis.js";
import type { ControllerRecord } from "../../resources/records.js";
import type { WorkloadPhase } from "../../model/vocabulary.js";
import { count, type Failure, type OwnedObjects, isReady } from "../demand.js";

/** The counts that each kind of controller computes in its own way. What they share is in `index.ts`. */
export interface Shortfall extends Partial<Pick<Absence, "name" | "since" | "excusedUntil">> {
  readonly desired: number;
  readonly phase: WorkloadPhase;
  readonly missing: number;
  /** It may be trying to create a pod beyond its count, which only a refusal would show. */
  readonly mayWantMore?: boolean;
  readonly halt?: Failure;
}

export type ShortfallOf = (controller: ControllerRecord, owned: OwnedObjects) => Shortfall;

/** How many pods a controller has. If pods were not listed in full, its status may count more than were `seen`. */
export function present(controller: ControllerRecord, owned: OwnedObjects, seen: number): number {
  return owned.inView("pods") ? seen : Math.max(seen, controller.current);
}

/** The ready pods that a controller still wants; undefined if they were not listed in full. */
function readyPods({ kind }: ControllerRecord, { pods, children, podsOf, inView }: OwnedObjects): number | undefined {
  if (!inView("pods")) return undefined;
  if (kind !== "Deployment") return count(pods, isReady);
  if (!inView("replicasets")) return undefined;
  const sets = children.filter((child) => child.type === "controller");
  return sets.reduce((sum, set) => sum + Math.min(set.wanted, count(podsOf(set), isReady)), 0);
}

/**
 * By the controller's own status, as `kubectl rollout status` judges it. The pods must agree, since that status lags
 * behind one that has just crashed, and its watch may run ahead of theirs.
 */
export function rolloutPhase(controller: ControllerRecord, owned: OwnedObjects, updated: boolean): WorkloadPhase {
  const { observed, ready, wanted } = controller;
  const isWhole = observed && updated && ready >= wanted && (readyPods(controller, owned) ?? ready) >= wanted;
  return isWhole ? "Ready" : "Progressing";
}
