import sortedBTree from "sorted-btree";
import { type Filter, type Page, QueryError } from "../model/queries.js";

const BTree = sortedBTree.default;

export const Rank = { Stuck: 0, Blocked: 1, Unwell: 2, Fine: 3 } as const;

/** Its place in a list. These fields change only while it is out of the list. */
export interface Ranked {
  readonly rank: number;
  /** `blockedSince`, or 0. */
  readonly since: number;
  readonly namespace: string;
  readonly name: string;
  readonly id: string;
}

function compareText(a: string, b: string): number {
  return a === b ? 0 : a < b ? -1 : 1;
}

function compare(a: Ranked, b: Ranked): number {
  return (
    a.rank - b.rank ||
    a.since - b.since ||
    compareText(a.namespace, b.namespace) ||
    compareText(a.name, b.name) ||
    compareText(a.id, b.id)
  );
}

function encodeCursor({ rank, since, namespace, name, id }: Ranked): string {
  return Buffer.from(JSON.stringify([rank, since, namespace, name, id])).toString("base64url");
}

function decodeCursor(token: string): Ranked {
  try {
    const [rank, since, namespace, name, id] = JSON.parse(Buffer.from(token, "base64url").toString()) as unknown[];
    const placed = typeof rank === "number" && typeof since === "number";
    if (placed && typeof namespace === "string" && typeof name === "string" && typeof id === "string") {
      return { rank, since, namespace, name, id };
    }
  } catch {
    // Refused below, like any other token that holdup did not make.
  }
  throw new QueryError(
    "continue is not a token from an earlier answer. Pass that answer's value unchanged, or leave it out.",
  );
}

export interface Slice<T> {
  readonly items: readonly T[];
  readonly total: number;
  readonly continue: string | null;
}

/** Keeps members or workloads in the order of the answers, so that a page needs no sort. */
export class Ranking<T extends Ranked> {
  private readonly tree = new BTree<Ranked, undefined>(undefined, compare);

  static of<T extends Ranked>(items: Iterable<T>): Ranking<T> {
    const ranking = new Ranking<T>();
    for (const item of items) ranking.add(item);
    return ranking;
  }

  add(item: T): void {
    this.tree.set(item, undefined);
  }

  delete(item: T): void {
    this.tree.delete(item);
  }

  /** Visits items in order, from after `start`, until `visit` returns false. */
  walk(visit: (item: T) => boolean, start?: Ranked): void {
    const [low, high] = [start ?? this.tree.minKey(), this.tree.maxKey()];
    if (!low || !high) return;
    this.tree.forRange(low, high, true, (item, _, index) => {
      if (index === 0 && start && compare(item, start) === 0) return undefined;
      return visit(item as T) ? undefined : { break: 0 };
    });
  }

  /**
   * A keyset page: items that move between requests do not shift the others. `matches` must apply the whole query. A
   * caller that knows how many match says so in `counted`, and then the walk ends with the page.
   */
  page(query: Page & Filter, matches?: (item: T) => boolean, counted?: number): Slice<T> {
    const { limit = Infinity, continue: token } = query;
    const start = token === undefined ? undefined : decodeCursor(token);
    const items: T[] = [];
    let total = 0;
    if (matches && counted === undefined) {
      this.walkWithin(query, (item) => {
        if (!matches(item)) return;
        total++;
        if (items.length <= limit && (!start || compare(item, start) > 0)) items.push(item);
      });
    } else {
      total = counted ?? this.tree.size;
      this.walk((item) => matches?.(item) === false || items.push(item) <= limit, start);
    }
    const last = items.length > limit ? items[limit - 1] : undefined;
    return { items: items.slice(0, limit), total, continue: last ? encodeCursor(last) : null };
  }

  /** Leaves out much of what cannot match: the blocked are at the front, and those that are fine lie by namespace. */
  private walkWithin({ stuck, blocked, namespace, visible }: Filter, visit: (item: T) => void): void {
    const walkWhile = (holds: (item: T) => boolean, start?: Ranked): void => {
      this.walk((item) => {
        if (!holds(item)) return false;
        visit(item);
        return true;
      }, start);
    };
    const namespaces = stuck || blocked ? [] : (namespace ?? visible);
    const lastRank = stuck ? Rank.Stuck : blocked ? Rank.Blocked : namespaces ? Rank.Unwell : Rank.Fine;
    walkWhile(({ rank }) => rank <= lastRank);
    for (const each of [...new Set(namespaces)].sort()) {
      walkWhile((item) => item.namespace === each, { rank: Rank.Fine, since: 0, namespace: each, name: "", id: "" });
    }
  }
}
