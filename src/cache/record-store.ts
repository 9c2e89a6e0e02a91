import type { Scope } from "../resources/changes.js";
import { equal } from "../model/equal.js";
import type { AttachmentRecord, ClusterRecord, EventRecord, NodeRecord, PodRecord } from "../resources/records.js";
import type { Identity } from "../model/values.js";
import { MultiMap } from "../model/multimap.js";

export type StoredRecord = Exclude<ClusterRecord, EventRecord>;
type OfType<Type> = Extract<StoredRecord, { type: Type }>;

/** Told of each real change. A name that passes to a new UID is a deletion, then an arrival. */
export type OnChange = (resource: string, before: StoredRecord | undefined, after: StoredRecord | undefined) => void;

type Table = Map<string, Map<string, StoredRecord>>;

/** The latest record of every object but events, by resource, namespace and name. */
export class Store {
  private readonly tables = new Map<string, Table>();
  /** During a list: the records that it has not brought yet, by resource and then by the list's namespace. */
  private readonly unlisted = new Map<string, Map<string, Set<StoredRecord>>>();
  private readonly usersByClaim = new MultiMap<string, PodRecord>();
  private readonly attachmentsByVolume = new MultiMap<string, AttachmentRecord>();
  private nodeList?: readonly NodeRecord[];

  constructor(private readonly onChange: OnChange) {}

  get<Type extends StoredRecord["type"]>(
    type: Type,
    resource: string,
    namespace: string,
    name: string,
  ): OfType<Type> | undefined {
    const record = this.find(resource, namespace, name);
    return record?.type === type ? (record as OfType<Type>) : undefined;
  }

  find(resource: string, namespace: string, name: string): StoredRecord | undefined {
    return this.tables.get(resource)?.get(namespace)?.get(name);
  }

  *all({ resource, namespace }: Scope): Generator<StoredRecord> {
    for (const [name, records] of this.tables.get(resource) ?? []) {
      if (namespace === "" || namespace === name) yield* records.values();
    }
  }

  nodes(): readonly NodeRecord[] {
    this.nodeList ??= [...this.all({ resource: "nodes", namespace: "" })]
      .filter((record) => record.type === "node")
      .sort(byName);
    return this.nodeList;
  }

  claimUsers(namespace: string, claim: string): readonly PodRecord[] {
    return this.usersByClaim.get(`${namespace}/${claim}`).sort(byName);
  }

  attachments(volume: string): readonly AttachmentRecord[] {
    return this.attachmentsByVolume.get(volume).sort(byName);
  }

  put(resource: string, record: StoredRecord): void {
    const { namespace, name } = record;
    let before = this.find(resource, namespace, name);
    if (before) {
      this.tickOff(resource, before);
      if (equal(before, record)) return;
      if (before.uid !== record.uid) {
        this.delete(resource, before);
        before = undefined;
      }
    }
    const table = this.tables.get(resource) ?? new Map<string, Map<string, StoredRecord>>();
    const records = table.get(namespace) ?? new Map<string, StoredRecord>();
    this.tables.set(resource, table.set(namespace, records.set(name, record)));
    this.changed(resource, before, record);
  }

  delete(resource: string, { namespace, name, uid }: Identity): void {
    const table = this.tables.get(resource);
    const records = table?.get(namespace);
    const before = records?.get(name);
    if (!records || before?.uid !== uid) return;
    records.delete(name);
    if (records.size === 0) table?.delete(namespace);
    this.tickOff(resource, before);
    this.changed(resource, before, undefined);
  }

  beginList(scope: Scope): void {
    const lists = this.unlisted.get(scope.resource) ?? new Map<string, Set<StoredRecord>>();
    this.unlisted.set(scope.resource, lists.set(scope.namespace, new Set(this.all(scope))));
  }

  /** Only a whole list proves that what it did not bring is gone. */
  endList({ resource, namespace }: Scope): void {
    const lists = this.unlisted.get(resource);
    const gone = lists?.get(namespace) ?? [];
    lists?.delete(namespace);
    for (const record of gone) this.delete(resource, record);
  }

  private tickOff(resource: string, record: StoredRecord): void {
    const lists = this.unlisted.get(resource);
    (lists?.get(record.namespace) ?? lists?.get(""))?.delete(record);
  }

  private changed(resource: string, before: StoredRecord | undefined, after: StoredRecord | undefined): void {
    if (before) this.index("delete", before);
    if (after) this.index("add", after);
    this.onChange(resource, before, after);
  }

  private index(verb: "add" | "delete", record: StoredRecord): void {
    if (record.type === "pod") {
      for (const { claim } of record.spec.claims) this.usersByClaim[verb](`${record.namespace}/${claim}`, record);
    } else if (record.type === "attachment") {
      this.attachmentsByVolume[verb](record.volume ?? "", record);
    } else if (record.type === "node") {
      this.nodeList = undefined;
    }
  }
}

/** So that an answer does not depend on the order of arrival. */
function byName(a: Identity, b: Identity): number {
  return a.name < b.name ? -1 : 1;
}
