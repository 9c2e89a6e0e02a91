/** Adds up where the time that incidents cost has gone. */
import type { LostShare, LostTime } from "../model/history.js";
import type { IncidentRecord } from "../model/incident.js";
import { own } from "../model/objects.js";
import type { Seconds } from "../model/values.js";
import { blockerName } from "../model/vocabulary.js";

const MOST_SHARES = 20;

class Tally {
  private readonly shares = new Map<string, { memberSeconds: number; incidents: number }>();

  add(name: string, memberSeconds: number): void {
    let share = this.shares.get(name);
    if (!share) this.shares.set(name, (share = { memberSeconds: 0, incidents: 0 }));
    share.memberSeconds += memberSeconds;
    share.incidents++;
  }

  largest(): LostShare[] {
    return [...this.shares]
      .map(([name, { memberSeconds, incidents }]) => ({ name, memberSeconds: Math.round(memberSeconds), incidents }))
      .sort((a, b) => b.memberSeconds - a.memberSeconds || (a.name < b.name ? -1 : 1))
      .slice(0, MOST_SHARES);
  }
}

/** A record does not say when within a blocker's time each second was lost, so they are taken to be spread evenly. */
function partWithin(from: Seconds, to: Seconds, since: Seconds, until: Seconds): number {
  if (from >= since && to <= until) return 1;
  return Math.max(0, Math.min(to, until) - Math.max(from, since)) / Math.max(1, to - from);
}

export function lostTimeOf(records: readonly IncidentRecord[], since: Seconds, until: Seconds): LostTime {
  const [byCause, byNamespace] = [new Tally(), new Tally()];
  const keys = new Set<string>();
  for (const { labels } of records) for (const key in labels) keys.add(key);
  const byLabel = [...keys].sort().map((key) => [key, new Tally()] as const);
  let total = 0;
  for (const { namespace, labels, blockers, blockedUntil } of records) {
    let lost = 0;
    for (const blocker of blockers) {
      const seconds = blocker.memberSeconds * partWithin(blocker.since, blocker.until ?? blockedUntil, since, until);
      byCause.add(blockerName(blocker), seconds);
      lost += seconds;
    }
    byNamespace.add(namespace, lost);
    for (const [key, tally] of byLabel) tally.add(own(labels, key) ?? "", lost);
    total += lost;
  }
  return {
    memberSeconds: Math.round(total),
    byCause: byCause.largest(),
    byNamespace: byNamespace.largest(),
    byLabel: Object.fromEntries(byLabel.map(([key, tally]) => [key, tally.largest()])),
  };
}
