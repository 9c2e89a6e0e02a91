// The scripted API server's etcd: objects, and their history since the last compaction.
import { BUILT_IN_RESOURCES } from "../../src/resources/index.js";

export interface ApiObject {
  apiVersion: string;
  kind: string;
  metadata: { name?: string; namespace?: string; uid?: string; resourceVersion?: string; [field: string]: unknown };
  [field: string]: unknown;
}

export interface Served {
  group: string;
  version: string;
  plural: string;
  kind: string;
}

export interface Revision {
  version: number;
  plural: string;
  type: "ADDED" | "MODIFIED" | "DELETED";
  object: ApiObject;
}

export const apiVersionOf = ({ group, version }: Served) => (group ? `${group}/${version}` : version);

export class Store {
  version = 100;
  /** Watches and continue tokens from before this version get a 410. */
  compactedAt = 0;
  served: Served[] = [...BUILT_IN_RESOURCES];
  readonly history: Revision[] = [];
  onRevision: (revision: Revision) => void = () => undefined;
  private readonly objects = new Map<string, Revision>();

  /** Creates or replaces. A missing uid and creationTimestamp are filled in. */
  put(written: ApiObject): ApiObject {
    const before = this.objects.get(this.keyOf(written))?.object.metadata;
    const { uid = `uid-${this.version}`, creationTimestamp = new Date().toISOString() } = before ?? {};
    const object = { ...written, metadata: { uid, creationTimestamp, ...written.metadata } };
    if (before && object.metadata.uid !== uid) this.remove(written);
    return this.record(object.metadata.uid === before?.uid ? "MODIFIED" : "ADDED", object);
  }

  remove(named: ApiObject): void {
    const found = this.objects.get(this.keyOf(named));
    if (found) this.record("DELETED", found.object);
  }

  list(plural: string, namespace = ""): ApiObject[] {
    return [...this.objects.values()]
      .filter((found) => found.plural === plural && (!namespace || found.object.metadata.namespace === namespace))
      .map((found) => found.object);
  }

  private pluralOf({ apiVersion, kind }: ApiObject): string {
    const found = this.served.find((served) => served.kind === kind && apiVersionOf(served) === apiVersion);
    if (!found) throw new Error(`The scripted server does not serve ${apiVersion} ${kind}; install it first.`);
    return found.plural;
  }

  private keyOf(object: ApiObject): string {
    return `${this.pluralOf(object)}/${object.metadata.namespace}/${object.metadata.name}`;
  }

  private record(type: Revision["type"], written: ApiObject): ApiObject {
    const version = ++this.version;
    const object = structuredClone({ ...written, metadata: { ...written.metadata, resourceVersion: String(version) } });
    const revision = { version, plural: this.pluralOf(object), type, object };
    if (type === "DELETED") this.objects.delete(this.keyOf(object));
    else this.objects.set(this.keyOf(object), revision);
    this.history.push(revision);
    this.onRevision(revision);
    return object;
  }
}
