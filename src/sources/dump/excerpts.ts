/** The excerpts that a dump holds. A cluster is asked for each as it is needed, but a file is read only once. */
import { detailsName, type ExcerptRecord, ownLogName, templateName } from "../../resources/excerpts/index.js";
import { logOf } from "../../resources/excerpts/logs.js";
import { detailsOf } from "../../resources/excerpts/pod-details.js";
import { templateOf } from "../../resources/excerpts/templates.js";
import type { ApiRecord, DetailsRecord, LogRecord, PodRecord } from "../../resources/records.js";
import type { Raw } from "../../resources/shared/values.js";
import type { LogOwner } from "./sink.js";

function isWell({ phase, readyAt, statuses }: PodRecord): boolean {
  return phase === "Succeeded" || (readyAt !== undefined && statuses.every(({ restarts }) => restarts === 0));
}

export class DumpExcerpts {
  /** By name, then by namespace. */
  readonly #pods = new Map<string, Map<string, { readonly pod: PodRecord; readonly details: DetailsRecord }>>();
  readonly #templates = new Map<string, ExcerptRecord>();
  readonly #logs: { readonly of: LogOwner; readonly record: LogRecord }[] = [];

  /** A later version of an object replaces the earlier. */
  addObject(raw: Raw, record: ApiRecord): void {
    const { namespace, name } = record;
    if (record.type === "pod") {
      const named = this.#pods.get(name) ?? new Map<string, { pod: PodRecord; details: DetailsRecord }>();
      this.#pods.set(name, named.set(namespace, { pod: record, details: detailsOf(raw, namespace, name) }));
    } else if (record.type === "controller" && (record.kind === "ReplicaSet" || record.kind === "Job")) {
      const template = templateOf(raw, namespace, templateName(record));
      if (template) this.#templates.set(`${namespace}/${template.name}`, template);
    }
  }

  /** Those of this name that have been read so far, and whose logs may explain something. */
  troubledPods(name: string): PodRecord[] {
    return [...(this.#pods.get(name)?.values() ?? [])].flatMap(({ pod }) => (isWell(pod) ? [] : pod));
  }

  /** In all namespaces. */
  countOf(podName: string): number {
    return this.#pods.get(podName)?.size ?? 0;
  }

  addLog(of: LogOwner, tail: string): void {
    const pod = this.#pods.get(of.pod)?.get(of.namespace)?.pod;
    const record = pod && isWell(pod) ? undefined : logOf(tail, of.namespace, "", of.pod);
    if (record) this.#logs.push({ of, record });
  }

  /** `records` are the dump's objects with their final UIDs, which the names of excerpts are made of. */
  recordsFor(records: readonly ApiRecord[]): ExcerptRecord[] {
    const excerpts = new Map(this.#templates);
    const keep = (record: ExcerptRecord, name: string): void => {
      excerpts.set(`${record.namespace}/${name}`, { ...record, name, uid: name });
    };
    const pods = records.filter((record) => record.type === "pod");
    // Of the pods that share their details, one that is in trouble has the last word.
    for (const pod of pods.toSorted((a, b) => Number(isWell(b)) - Number(isWell(a)))) {
      const details = this.#pods.get(pod.name)?.get(pod.namespace)?.details;
      if (details) keep(details, detailsName(pod));
    }
    for (const { of, record } of this.#logs) {
      const status = this.#pods
        .get(of.pod)
        ?.get(of.namespace)
        ?.pod.statuses.find(({ name }) => name === of.container);
      // A container that has ended, and has not been started again, has an older run as its previous one.
      if (!status || (of.previous && status.terminated)) continue;
      keep(record, ownLogName(of.pod, of.container, of.previous === true || status.runningSince === undefined));
    }
    return [...excerpts.values()];
  }
}
