import { createHash } from "node:crypto";

/** Choices that depend on the seed alone. */
export class Random {
  private draws = 0;

  constructor(private readonly seed: number) {}

  /** Both ends are included. */
  int(least: number, most: number): number {
    const draw = createHash("sha256").update(`${this.seed}/${this.draws++}`).digest().readUInt32BE();
    return least + (draw % (most - least + 1));
  }

  chance(percent: number): boolean {
    return this.int(1, 100) <= percent;
  }

  pick<const T>(items: readonly T[]): T {
    return items[this.int(0, items.length - 1)]!;
  }

  /** `count` different items, in any order. */
  some<T>(items: readonly T[], count: number): T[] {
    const left = [...items];
    return Array.from({ length: Math.min(count, left.length) }, () => left.splice(this.int(0, left.length - 1), 1)[0]!);
  }
}
