/** What is worked out about a member. These are immutable, so a transition can hold on to them. */
import type { Finding, OperatorReport } from "../../model/diagnosis.js";
import type { Memory } from "../../model/memory.js";
import type { Seconds } from "../../model/values.js";
import type { State } from "../../model/vocabulary.js";

/** An unbroken time of being blocked. */
export interface MemberSpell {
  readonly since: Seconds;
  readonly estimated: boolean;
  readonly finding: Finding;
  /** In seconds; Infinity for never. */
  readonly stuckAfter: number;
  readonly stuck: boolean;
}

/** What only members in some trouble have. */
export interface Notes {
  /** Why a finished member failed. */
  readonly finalFinding?: Finding;
  /** For a member that is being deleted: how it had failed before that. */
  readonly lastFailure?: Finding;
  readonly memory?: Memory;
  readonly operator?: OperatorReport;
  readonly schedulingError?: string;
  /** How it stood when deletion or failure cut its spell short, for the list of departed members. */
  readonly lastBlocked?: { readonly state: State; readonly spell: MemberSpell };
  /** The spell that a state file held, until the first diagnosis says whether it goes on. */
  readonly resumed?: Pick<MemberSpell, "since" | "estimated">;
}
