/** What the cluster cannot give back after a restart. `sinks/state/` maps these to the state file's own shapes. */
import type { ByState, Departed, WorkloadRef } from "../model/answers.js";
import type { Coverage, IncidentRecord, PastStartups } from "../model/incident.js";
import type { Memory } from "../model/memory.js";
import type { Labels, Seconds } from "../model/values.js";
import type { EventRecord } from "../resources/records.js";
import type { MemberSpell, Notes } from "./members/status.js";
import type { Entry } from "./members/timeline.js";
import type { Outcomes, Troubles } from "./workloads/status.js";

export interface SavedMember {
  readonly id: string;
  readonly timeline: readonly Entry[];
  readonly older?: ByState;
  readonly stateSince: Seconds;
  readonly estimated: boolean;
  readonly wasReady: boolean;
  readonly spell?: Pick<MemberSpell, "since" | "estimated">;
  readonly memory?: Memory;
  readonly lastBlocked?: Notes["lastBlocked"];
}

export interface SavedWorkload {
  readonly namespace: string;
  readonly ref: WorkloadRef;
  readonly labels: Labels;
  readonly troubles: Troubles;
}

export type SavedItem =
  | { readonly outcomes: Omit<SavedWorkload, "troubles"> & Outcomes }
  /** A namespace that had been out of sight for a while when the file was written. */
  | { readonly unseen: { readonly namespace: string; readonly since: Seconds } }
  | { readonly member: SavedMember }
  | { readonly workload: SavedWorkload }
  | { readonly event: EventRecord }
  | { readonly departed: Departed }
  | { readonly incident: IncidentRecord }
  | { readonly coverage: Coverage }
  | { readonly startups: PastStartups };

export interface SavedState {
  readonly savedAt: Seconds;
  readonly items: readonly SavedItem[];
}
