/** The look-ups that fetch evidence on demand. Each notes what it wants, and answers from what has come so far. */
import type { Backends, Lookups } from "../diagnose/investigation/facts.js";
import type { Labels } from "../model/values.js";
import type { Want } from "../resources/changes.js";
import {
  detailsName,
  type ExcerptRecord,
  ownLogName,
  type Read,
  sharedLogName,
  templateName,
} from "../resources/excerpts/index.js";
import { controllerRevisions, pods, type Resource, resourceQuotas, services } from "../resources/index.js";
import type {
  ContainerStatus,
  DetailsRecord,
  LogRecord,
  OwnerRef,
  PodRecord,
  QuotaRecord,
  RevisionRecord,
  ServiceRecord,
} from "../resources/records.js";
import { shareText } from "../resources/shared/share.js";
import type { Context } from "./context.js";
import { Lister } from "./lister.js";
import { topics } from "./topics.js";

type Excerpt<Type> = Extract<ExcerptRecord, { type: Type }>;

export class EvidenceLister extends Lister implements Lookups {
  wants?: Want[];
  reads?: Read[];

  constructor(
    protected readonly context: Context,
    namespace: string,
  ) {
    super(context.cache, namespace);
  }

  get readsLogs(): boolean {
    return this.context.settings.readsLogs === true;
  }

  details(pod: PodRecord): DetailsRecord | undefined {
    const { namespace, name } = pod;
    return this.read({ type: "details", namespace, name: detailsName(pod), from: { kind: "Pod", name }, version: "" });
  }

  template({ kind, name, uid }: Pick<OwnerRef, "kind" | "name" | "uid">): Labels | undefined {
    const from = { kind, name };
    return this.read({ type: "template", namespace: this.namespace, name: templateName(from), from, version: uid })
      ?.template;
  }

  log(pod: PodRecord, status: ContainerStatus, hasEnded: boolean): LogRecord | undefined {
    const { namespace } = pod;
    const saved = this.savedLog(pod, status.name, hasEnded);
    if (saved) return saved;
    const ended = hasEnded ? (status.terminated ?? status.last) : undefined;
    const name = sharedLogName(pod, status.name, ended?.exitCode);
    // A recording may hold the log, though this process would not read one.
    if (!this.readsLogs) return this.excerpt("log", namespace, name);
    const run = !hasEnded ? "running" : status.terminated ? "ended" : status.waiting ? "between" : "previous";
    const version = `${pod.uid} ${ended?.finishedAt ?? status.restarts}`;
    return this.read({
      type: "log",
      namespace,
      name,
      from: { kind: "Pod", name: pod.name },
      version,
      container: status.name,
      run,
    });
  }

  revisions(kind: string, name: string): readonly RevisionRecord[] {
    const { namespace } = this;
    if (!this.want(controllerRevisions)) return [];
    return this.byIndex(controllerRevisions, "owner", `${namespace}/${kind}/${name}`);
  }

  pod(namespace: string, name: string): PodRecord | undefined {
    return this.context.cache.records.get(pods, namespace, name);
  }

  quotas(namespace: string): readonly QuotaRecord[] {
    return this.want(resourceQuotas, namespace) ? this.byIndex(resourceQuotas, "namespace", namespace) : [];
  }

  hasPods(namespace: string): boolean {
    if (namespace !== this.namespace) this.note(topics.otherNamespace);
    return this.context.cache.records.hasAny(pods.resource, namespace);
  }

  /** A dump has no lists that are known to be whole. It is taken to hold all of a namespace's Services if it has one. */
  seesServices(namespace: string): boolean {
    if (namespace !== this.namespace) this.note(topics.otherNamespace);
    const { health, records } = this.context.cache;
    if (!health.isWatched) return records.hasAny(services.resource, namespace);
    if (!health.wasListed(pods.resource, namespace) || !health.isTrusted(pods.resource, namespace)) return false;
    return this.want(services, namespace) && health.wasListed(services.resource, namespace);
  }

  service(namespace: string, name: string): ServiceRecord | undefined {
    return this.lastKnown(services, namespace, name);
  }

  services(namespace: string): readonly ServiceRecord[] {
    this.note(topics.index(services.resource, "namespace", namespace));
    return this.context.cache.records.byIndex(services, "namespace", namespace);
  }

  backends(service: ServiceRecord): Backends | undefined {
    const { namespace, name, selector } = service;
    if (!selector || !(this.context.cache.health.isWatched || this.hasPods(namespace))) return undefined;
    this.note(topics.backends(namespace, name));
    return this.context.backends.of(service);
  }

  /**
   * Asks for an on-demand resource, and says whether its records can be used. Until they can, callers note none of
   * them, or each object of the first list would wake the member.
   */
  protected want(
    { resource, namespaced }: Pick<Resource, "resource" | "namespaced">,
    within = this.namespace,
  ): boolean {
    const namespace = namespaced ? within : "";
    // Unlike `push`, `concat` leaves no spare room in what is kept for each blocked member.
    if (!this.wants?.some((want) => want.resource === resource && want.namespace === namespace))
      this.wants = (this.wants ?? []).concat({ resource, namespace });
    this.note(shareText(topics.scope(resource, namespace)));
    return this.context.cache.health.isTrusted(resource, namespace);
  }

  /** A dump may have only the log of the run that has just begun, which counts if it has already failed. */
  private savedLog({ namespace, name }: PodRecord, container: string, hasEnded: boolean): LogRecord | undefined {
    const find = (ended: boolean): LogRecord | undefined => {
      const record = this.context.cache.records.find("log", namespace, ownLogName(name, container, ended));
      return record?.type === "log" ? record : undefined;
    };
    const running = find(false);
    return hasEnded ? (find(true) ?? (running?.output?.tone === "failure" ? running : undefined)) : running;
  }

  private read<Type extends Read["type"]>(read: Omit<Read, "urgent"> & { type: Type }): Excerpt<Type> | undefined {
    const { type, namespace, name, from, version, container, run } = read;
    // One literal with every field. V8 would give each spread that gains a field a shape of its own, twice its size.
    if (!this.reads?.some((each) => each.type === type && each.name === name))
      (this.reads ??= []).push({
        type,
        namespace,
        name: shareText(name),
        from,
        version,
        container,
        run,
        urgent: false,
      });
    return this.excerpt(type, namespace, name);
  }

  private excerpt<Type extends Read["type"]>(type: Type, namespace: string, name: string): Excerpt<Type> | undefined {
    this.note(shareText(topics.object(type, namespace, name)));
    const record = this.context.cache.records.find(type, namespace, name);
    return record?.type === type ? (record as Excerpt<Type>) : undefined;
  }
}
