import { MultiMap } from "../model/multimap.js";

/** Who has looked at what, so that a change wakes only the objects it concerns. */
export class Dependencies {
  private readonly readers = new MultiMap<string, string>();
  private readonly topics = new Map<string, readonly string[]>();

  /** Replaces all that the object with this UID depends on. */
  set(uid: string, topics?: ReadonlySet<string>): void {
    for (const topic of this.topics.get(uid) ?? []) if (!topics?.has(topic)) this.readers.delete(topic, uid);
    if (!topics?.size) {
      this.topics.delete(uid);
      return;
    }
    for (const topic of topics) this.readers.add(topic, uid);
    this.topics.set(uid, [...topics]);
  }

  readersOf(topic: string): readonly string[] {
    return this.readers.get(topic);
  }
}

export const topics = {
  object: (resource: string, namespace: string, name: string): string => `${resource}/${namespace}/${name}`,
  /** Anything of a resource, or whether it is in view. */
  any: (resource: string): string => resource,
  sight: (resource: string): string => `sight ${resource}`,
  claimUsers: (namespace: string, claim: string): string => `users ${namespace}/${claim}`,
  attachments: (volume: string): string => `attachments ${volume}`,
  /** An owner that is not in view yet. */
  arrival: (uid: string): string => `arrival ${uid}`,
  leaders: (workloadId: string): string => `leaders ${workloadId}`,
};
