/** The objects of a dump, slimmed: one version of each, at one time. */
import { isObject } from "../../model/objects.js";
import type { Interests, TimedChange } from "../../resources/changes.js";
import type { ApiRecord, ControllerRecord, CustomRecord, PodRecord } from "../../resources/records.js";
import type { Seconds } from "../../model/values.js";
import { formatTime } from "../../text/time.js";
import { WORKLOAD_RESOURCES } from "../../resources/index.js";
import { MalformedObjectError, slimObject } from "../../resources/slim-object.js";
import { object, type Raw } from "../../resources/shared/values.js";
import { DumpClock } from "./clock.js";
import { DumpExcerpts } from "./excerpts.js";
import { SAVE_COMMAND, Warnings } from "../files/problems.js";
import { withOwnUids } from "./uids.js";
import { isOlder, keyOf, mayBeLost, type Version } from "./versions.js";

export class Dump {
  /** It holds a pod, or something that wants pods. */
  hasMembers = false;
  readonly excerpts = new DumpExcerpts();
  readonly #interests: Interests;
  readonly #clock: DumpClock;
  readonly #versions = new Map<string, Version>();
  /** By key: how many entries gave way to another of their name, and may not be versions of it. */
  readonly #lost = new Map<string, number>();

  constructor(interests: Interests, now: Seconds) {
    this.#interests = interests;
    this.#clock = new DumpClock(now);
  }

  /** Gives whether holdup has a use for the object. `described` marks one made from describe text. Throws MalformedObjectError. */
  add(raw: Raw, deleted: boolean, described = false): boolean {
    const slimmed = slimObject(raw, this.#interests);
    if (slimmed) checkWhole(raw, slimmed.record);
    // An event that explains nothing still shows how late it was.
    const latest = slimmed || raw.kind === "Event" ? this.#clock.note(raw) : 0;
    if (!slimmed) return false;
    const { resource } = slimmed;
    const record = described && slimmed.record.type === "pod" ? { ...slimmed.record, described } : slimmed.record;
    const resourceVersion = Number(object(raw.metadata).resourceVersion || NaN);
    const version = { resource, kind: String(raw.kind), record, resourceVersion, latest, deleted };
    const key = keyOf(resource, record);
    const rival = this.#versions.get(key);
    const [older, newer] = rival && isOlder(version, rival) ? [version, rival] : [rival, version];
    this.#versions.set(key, newer);
    if (newer === version) this.excerpts.addObject(raw, record);
    if (older && mayBeLost(older, newer)) this.#lost.set(key, (this.#lost.get(key) ?? 0) + 1);
    this.hasMembers ||= makesMembers(record);
    return true;
  }

  /** `takenAt` is given where the time of the dump is known by other means. */
  finish(warn: (message: string) => void, takenAt?: Seconds): { changes: TimedChange[]; newest: Seconds } {
    const { newest, ignored } = takenAt === undefined ? this.#clock.read() : { newest: takenAt, ignored: undefined };
    if (ignored) warn(`${formatTime(ignored)} lies in the future, so it is not taken as the time of the dump.`);
    const versions = [...this.#versions.values()];
    if (versions.length && !this.hasMembers) {
      warn(`there are no pods or workloads in it. Save them too: ${SAVE_COMMAND}`);
    }
    for (const warning of this.#collisions()) warn(warning);
    const present = versions.filter(({ deleted }) => !deleted);
    const records = present.map(({ record }) => record);
    const podless = withPodsLeftOut(records);
    if (podless) {
      const { kind, namespace, name } = podless;
      warn(
        `${kind} ${namespace}/${name} has pods that are not ready, and they are not in it. Save them too: ${SAVE_COMMAND}`,
      );
    }
    const refused = refusedAndLeftOut(records);
    if (refused)
      warn(
        `an event says that ${refused} cannot create its pods, and none of that kind is in it. Save them too: ${SAVE_COMMAND}`,
      );
    const objects = withOwnUids(present).map(({ resource, record }) => ({ resource, record: withAge(record, newest) }));
    const excerpts = this.excerpts
      .recordsFor(objects.map(({ record }) => record))
      .map((record) => ({ resource: record.type, record }));
    const changes = [...objects, ...excerpts].map(({ resource, record }): TimedChange => ({
      at: newest,
      change: { type: "put", resource, record },
    }));
    changes.push({ at: newest, change: { type: "synced" } });
    return { changes, newest };
  }

  #collisions(): string[] {
    const warnings = new Warnings();
    for (const [key, { kind, record }] of this.#versions) {
      const lost = this.#lost.get(key);
      if (!lost) continue;
      const name = [record.namespace, record.name].filter(Boolean).join("/");
      warnings.add(
        `${lost + 1} objects are named ${kind} ${name}, and only the newest is read. If names were scrubbed, keep them distinct.`,
      );
    }
    return warnings.list();
  }
}

/** A controller that counts unready pods, in a namespace of which no pod was saved. It would have no members. */
function withPodsLeftOut(records: readonly ApiRecord[]): ControllerRecord | undefined {
  const withPods = new Set(records.filter(({ type }) => type === "pod").map(({ namespace }) => namespace));
  return records
    .filter((record) => record.type === "controller")
    .find(({ namespace, current, ready }) => current > ready && !withPods.has(namespace));
}

/** `kubectl cluster-info dump` saves no StatefulSets or Jobs, and one that has no pods would not show at all. */
function refusedAndLeftOut(records: readonly ApiRecord[]): string | undefined {
  const saved = new Set<string>(records.flatMap((record) => (record.type === "controller" ? record.kind : [])));
  const isLeftOut = (kind: string): boolean =>
    !saved.has(kind) && WORKLOAD_RESOURCES.some((each) => each.kind === kind);
  const { about } =
    records
      .filter((each) => each.type === "event")
      .find((each) => each.reason === "FailedCreate" && isLeftOut(each.about.kind)) ?? {};
  return about && `${about.kind} ${about.namespace}/${about.name}`;
}

function makesMembers(record: ApiRecord): record is PodRecord | ControllerRecord | CustomRecord {
  const { type } = record;
  return type === "pod" || type === "controller" || type === "custom";
}

/** Slimming takes what is missing as not having happened yet, which here would show a member as stuck that is not. */
function checkWhole(raw: Raw, record: ApiRecord): void {
  if (!makesMembers(record)) return;
  const name = `${String(raw.kind)} ${record.namespace}/${record.name}`;
  const broken = ["spec", "status"].find((part) => !isObject(raw[part] ?? {}));
  if (broken) throw new MalformedObjectError(`the ${broken} of ${name} is not an object`);
  if (Object.keys(object(raw.status)).length) return;
  if (!record.createdAt) {
    throw new MalformedObjectError(`${name} is a manifest, with no status; holdup check reads those`);
  }
  // The API server gives every pod a phase as it creates it.
  if (record.type === "pod") throw new MalformedObjectError(`${name} has no status, and may have been cut short`);
}

/** An object that does not say when it was created must not seem to have waited since 1970. */
function withAge(record: ApiRecord, newest: Seconds): ApiRecord {
  if (record.type === "event") return record.lastAt ? record : { ...record, firstAt: newest, lastAt: newest };
  return record.createdAt ? record : { ...record, createdAt: newest };
}
