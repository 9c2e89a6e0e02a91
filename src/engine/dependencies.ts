import { MultiMap } from "../model/multimap.js";
import { UidMap } from "../model/uid-map.js";

/** Who has looked at what, so that a change wakes only those that it concerns. */
export class Dependencies {
  private readonly readers = new MultiMap<string, string>();
  private readonly topics = new UidMap<readonly string[]>();

  get isEmpty(): boolean {
    return this.topics.size === 0;
  }

  /** Replaces all that the reader with this ID depends on. */
  set(id: string, topics?: ReadonlySet<string>): void {
    const old = this.topics.get(id) ?? [];
    if (old.length === (topics?.size ?? 0) && old.every((topic) => topics?.has(topic))) return;
    for (const topic of old) if (!topics?.has(topic)) this.readers.delete(topic, id);
    if (!topics?.size) {
      this.topics.delete(id);
      return;
    }
    for (const topic of topics) this.readers.add(topic, id);
    this.topics.set(id, [...topics]);
  }

  readersOf(topic: string): readonly string[] {
    return this.readers.get(topic);
  }
}
