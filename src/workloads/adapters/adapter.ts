import type { CustomResource } from "../../resources/changes.js";
import type { OperatorReport } from "../../model/diagnosis.js";
import type { CustomRecord, PodRecord } from "../../resources/records.js";
import type { Demand, OwnedObjects } from "../demand.js";
import type { Grouping } from "../grouping.js";

/** An operator whose custom resource holdup reads. */
export interface Operator {
  readonly resource: CustomResource;
  /** The pod label that names the custom object. */
  readonly clusterLabel: string;
  demand(cluster: CustomRecord, owned: OwnedObjects): Demand;
  /** Whether other members wait for this pod. */
  leads?(pod: PodRecord): boolean;
  /** What the operator knows of one pod. Calling `leaders` has the pod diagnosed again when those pods come or go. */
  report?(pod: PodRecord, cluster: CustomRecord, leaders: () => readonly PodRecord[]): OperatorReport | undefined;
}

export interface Adapter {
  readonly groupings: readonly Grouping[];
  readonly operator?: Operator;
  /**
   * Failed runs are routine and the system reports them itself, as CI does, so they do not make the workload failed.
   */
  readonly reportsFailures?: boolean;
}
