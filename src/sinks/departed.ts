import type { Engine } from "../engine/engine.js";
import type { MemberTransition } from "../engine/transition.js";
import type { Departed } from "../model/answers.js";
import { describeDeparted } from "../views/member.js";

const MOST_KEPT = 1000;

/** The last members that were deleted while blocked, as they stood then. */
export class DepartedMembers {
  private readonly kept: Departed[];

  constructor(private readonly engine: Engine) {
    this.kept = engine.restored.departed.slice(-MOST_KEPT);
  }

  /** Oldest first. The array goes on changing. */
  get all(): readonly Departed[] {
    return this.kept;
  }

  observe({ member, departed }: MemberTransition): void {
    const detail = departed && !member.hidden ? describeDeparted(member, this.engine) : undefined;
    if (detail && this.kept.push({ member: detail, labels: member.subject.labels }) > MOST_KEPT) this.kept.shift();
  }
}
