import { equal } from "../model/equal.js";
import { MultiMap } from "../model/multimap.js";
import type { Identity } from "../model/values.js";
import type { Scope } from "../resources/changes.js";
import type { Resource } from "../resources/index.js";
import type { ClusterRecord } from "../resources/records.js";
import type { ObjectDelta, ObjectRecord } from "./delta.js";

/** By namespace, then by name. */
type Table = Map<string, Map<string, ObjectRecord>>;

const UNCHANGED: readonly ObjectDelta[] = [];

/** The latest record of every object but events, with the indexes that its resource declares. */
export class RecordStore {
  private readonly tables = new Map<string, Table>();
  /** During a list: the records that it has not brought yet, by resource and then by the list's namespace. */
  private readonly unlisted = new Map<string, Map<string, Set<ObjectRecord>>>();
  private readonly indexed = new MultiMap<string, ObjectRecord>();
  private readonly sorted = new Map<string, readonly ObjectRecord[]>();

  /** `resources` is by name. */
  constructor(private readonly resources: ReadonlyMap<string, Resource<ClusterRecord>>) {}

  get<Of extends ObjectRecord>(
    { resource, type }: Resource<Of, never>,
    namespace: string,
    name: string,
  ): Of | undefined {
    const record = this.find(resource, namespace, name);
    return record?.type === type ? (record as Of) : undefined;
  }

  find(resource: string, namespace: string, name: string): ObjectRecord | undefined {
    return this.tables.get(resource)?.get(namespace)?.get(name);
  }

  hasAny(resource: string, namespace: string): boolean {
    return this.tables.get(resource)?.has(namespace) ?? false;
  }

  /** By name. It is the same array until one of them changes, so it can key a WeakMap. */
  list<Of extends ObjectRecord>({ resource, type }: Resource<Of, never>): readonly Of[] {
    const records =
      this.sorted.get(resource) ??
      [...this.all({ resource, namespace: "" })].filter((record) => record.type === type).sort(byName);
    this.sorted.set(resource, records);
    return records as readonly Of[];
  }

  /** By name. */
  byIndex<Of extends ObjectRecord, Index extends string>(
    { resource }: Resource<Of, Index>,
    index: NoInfer<Index>,
    key: string,
  ): readonly Of[] {
    return this.indexed.get(indexKey(resource, index, key)).sort(byName) as Of[];
  }

  /** Every place in the indexes where this record is found. */
  indexKeysOf(resource: string, record: ObjectRecord): string[] {
    const indexes = this.resources.get(resource)?.indexes;
    const keys: string[] = [];
    for (const index in indexes) {
      for (const key of indexes[index]?.(record) ?? []) keys.push(indexKey(resource, index, key));
    }
    return keys;
  }

  put(resource: string, record: ObjectRecord): readonly ObjectDelta[] {
    const { namespace, name } = record;
    const before = this.find(resource, namespace, name);
    if (before) {
      this.markListed(resource, before);
      if (equal(before, record)) return UNCHANGED;
      if (before.uid !== record.uid) return [...this.delete(resource, before), ...this.put(resource, record)];
      // The indexes hold the first record's strings. With equal ones of its own, each changed pod would cost 100 bytes more.
      Object.assign(record, { name: before.name, uid: before.uid });
    }
    const table = this.tables.get(resource) ?? new Map<string, Map<string, ObjectRecord>>();
    const records = table.get(namespace) ?? new Map<string, ObjectRecord>();
    this.tables.set(resource, table.set(namespace, records.set(name, record)));
    return this.reindex(resource, before, record);
  }

  delete(resource: string, { namespace, name, uid }: Identity): readonly ObjectDelta[] {
    const table = this.tables.get(resource);
    const records = table?.get(namespace);
    const before = records?.get(name);
    if (!records || before?.uid !== uid) return UNCHANGED;
    records.delete(name);
    if (records.size === 0) table?.delete(namespace);
    this.markListed(resource, before);
    return this.reindex(resource, before, undefined);
  }

  beginList(scope: Scope): void {
    const lists = this.unlisted.get(scope.resource) ?? new Map<string, Set<ObjectRecord>>();
    this.unlisted.set(scope.resource, lists.set(scope.namespace, new Set(this.all(scope))));
  }

  /** Only a whole list proves that what it did not bring is gone. */
  endList({ resource, namespace }: Scope): readonly ObjectDelta[] {
    const lists = this.unlisted.get(resource);
    const gone = lists?.get(namespace) ?? [];
    lists?.delete(namespace);
    return [...gone].flatMap((record) => this.delete(resource, record));
  }

  *all({ resource, namespace }: Scope): Generator<ObjectRecord> {
    const table = this.tables.get(resource);
    if (namespace !== "") yield* table?.get(namespace)?.values() ?? [];
    else for (const records of table?.values() ?? []) yield* records.values();
  }

  private markListed(resource: string, record: ObjectRecord): void {
    const lists = this.unlisted.get(resource);
    (lists?.get(record.namespace) ?? lists?.get(""))?.delete(record);
  }

  private reindex(resource: string, before: ObjectRecord | undefined, after: ObjectRecord | undefined): ObjectDelta[] {
    if (before) for (const key of this.indexKeysOf(resource, before)) this.indexed.delete(key, before);
    if (after) for (const key of this.indexKeysOf(resource, after)) this.indexed.add(key, after);
    this.sorted.delete(resource);
    return [{ type: "object", resource, before, after }];
  }
}

export function indexKey(resource: string, index: string, key: string): string {
  return `${resource} ${index} ${key}`;
}

/** So that an answer does not depend on the order of arrival. */
function byName(a: Identity, b: Identity): number {
  return a.name < b.name ? -1 : 1;
}
