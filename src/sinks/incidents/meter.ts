import type { Blocker } from "../../model/blocker.js";
import type { BlockerCost } from "../../model/incident.js";
import type { Seconds } from "../../model/values.js";

/** Its cost at a time `t` is `offset + members * t`, so a member can be counted in or out as of a past time. */
interface Account extends Pick<BlockerCost, "type" | "cause"> {
  since: Seconds;
  until: Seconds;
  members: number;
  /** How many were counted in at the last `take`. */
  carried: number;
  offset: number;
}

/** Adds up the time that one workload's members spend blocked, by blocker, without keeping a list of them. */
export class Meter {
  private accounts: Account[] = [];
  private takenAt: Seconds = 0;

  get isIdle(): boolean {
    return this.accounts.every(({ members }) => members <= 0);
  }

  /** Counts members in from a time on, or out where `members` is negative. */
  count({ type, cause }: Blocker, members: number, at: Seconds): void {
    let account = this.accounts.find((each) => each.type === type && each.cause === cause);
    if (!account)
      this.accounts.push((account = { type, cause, since: at, until: at, members: 0, carried: 0, offset: 0 }));
    account.since = Math.min(account.since, at);
    account.until = Math.max(account.until, at);
    account.members += members;
    account.offset -= members * at;
  }

  /** The costs since the last `take`. One is negative where it corrects what was taken before. */
  read(now: Seconds): BlockerCost[] {
    return this.accounts.map(({ type, cause, since, until, members, offset }) => ({
      type,
      cause,
      since,
      until: members > 0 ? undefined : until,
      memberSeconds: offset + members * now,
    }));
  }

  /** Reads the costs, and counts on from zero. */
  take(now: Seconds): BlockerCost[] {
    const costs = this.read(now);
    this.accounts = this.accounts
      .filter(({ members }) => members > 0)
      .map((account) => ({
        ...account,
        since: now,
        until: now,
        carried: account.members,
        offset: -account.members * now,
      }));
    this.takenAt = now;
    return costs;
  }

  /** Takes only what belongs to an incident that ended at `end`, and leaves the rest for the one that has followed it. */
  takeUntil(end: Seconds): BlockerCost[] {
    const costs: BlockerCost[] = [];
    for (const account of this.accounts.filter(({ carried }) => carried > 0)) {
      const { type, cause, since, carried } = account;
      const memberSeconds = account.members > 0 ? carried * (end - this.takenAt) : account.offset;
      costs.push({ type, cause, since, until: end, memberSeconds });
      account.offset -= memberSeconds;
    }
    this.accounts = this.accounts.filter(({ members, carried }) => members > 0 || carried === 0);
    return costs;
  }

  /** After the clock has been set back, counts on from `now`. Otherwise the step would be taken off the costs. */
  rewind(now: Seconds): this {
    if (now < this.takenAt) this.take(now);
    return this;
  }
}
