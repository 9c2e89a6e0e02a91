/** Turns one file's values into single objects that each know their kind, and hands them to the dump. */
import { isObject } from "../../model/objects.js";
import { MalformedObjectError } from "../../resources/slim-object.js";
import { BUILT_IN_RESOURCES } from "../../resources/index.js";
import { groupOf } from "../../resources/shared/meta.js";
import { object, type Raw, text } from "../../resources/shared/values.js";
import type { Dump } from "./dump.js";
import { InputError, LIMITS, NotADump, Warnings } from "../files/problems.js";
import type { LogOwner, Role, Sink } from "./sink.js";

const WATCH_TYPES = new Set<unknown>(["ADDED", "MODIFIED", "DELETED", "BOOKMARK"]);
/** `jq -s` puts lists in a list; nothing goes deeper than a few levels. */
const MAX_NESTING = 8;

/** A file of nothing but these is refused, and not taken for a cluster with no members. */
const EVIDENCE_ONLY = new Set<unknown>(["Service", "ControllerRevision"]);

export class FileObjects implements Sink {
  readonly warnings = new Warnings();
  /** Kinds that were seen and gave no record. */
  readonly otherKinds = new Set<string>();
  /** An empty list is an answer too: it says that there is nothing. */
  hasEmptyList = false;
  #hasRecords = false;
  readonly #dump: Dump;
  /** Items that wait to hear their kind from their list, which may give it after them. */
  #kindless: { raw: Raw; line: number }[] = [];
  /** How many the present document has had, readable or not. */
  #items = 0;
  /** By kind of list: the line of its latest page, if that says that another follows. */
  readonly #openPages = new Map<string, number>();

  constructor(dump: Dump) {
    this.#dump = dump;
  }

  get usable(): boolean {
    return this.#hasRecords || this.hasEmptyList;
  }

  item(value: unknown, line: number): void {
    this.#items++;
    this.#take(value, line, 0);
  }

  document(value: unknown, line: number): void {
    const isList = Array.isArray(value) || (isObject(value) && "items" in value);
    if (isList) this.#takeList(value, line, 0);
    else if (value !== null) this.#take(value, line, 0);
    this.#settle(isList ? object(value) : {});
    // A bare `[]` among other text could be anything.
    if (isList && this.#items === 0 && (object(value).kind || !this.warnings.count)) this.hasEmptyList = true;
    this.#items = 0;
  }

  log(of: LogOwner, tail: string): void {
    this.#dump.excerpts.addLog(of, tail);
  }

  /** Call at the end of the file. */
  end(): void {
    for (const [kind, line] of this.#openPages) this.#incomplete(`this ${kind} is one page of a longer list`, line);
  }

  unreadable(role: Role, format: string, line: number): void {
    if (role === "item") this.#items++;
    else this.document(null, line);
    this.problem(`skipped an object that is not valid ${format}`, line);
  }

  problem(message: string, line: number): void {
    this.warnings.add(`line ${line}: ${message}`);
    if (!this.usable && this.warnings.count > LIMITS.problems) throw new NotADump("has nothing readable in it");
  }

  #takeList(list: unknown, line: number, nesting: number): void {
    const items: unknown = Array.isArray(list) ? list : (object(list).items ?? []);
    if (!Array.isArray(items) || nesting > MAX_NESTING) {
      this.problem("skipped a list whose items are not objects", line);
      return;
    }
    const { kind, metadata } = object(list);
    // A list's pages follow one another, and only the last has no token.
    if (text(object(metadata).continue)) this.#openPages.set(text(kind) ?? "list", line);
    else this.#openPages.delete(text(kind) ?? "list");
    this.#items += items.length;
    for (const item of items) this.#take(item, line, nesting + 1);
  }

  #take(value: unknown, line: number, nesting: number): void {
    if (Array.isArray(value) || (isObject(value) && "items" in value)) {
      this.#takeList(value, line, nesting);
      this.#settle(object(value));
    } else if (!isObject(value)) {
      this.problem("skipped a value that is not a Kubernetes object", line);
    } else if (WATCH_TYPES.has(value.type) && isObject(value.object)) {
      if (value.type !== "BOOKMARK") this.#add(value.object, line, value.type === "DELETED");
    } else if (typeof value.kind === "string" && typeof value.apiVersion === "string") {
      this.#add(value, line);
    } else if (!isObject(value.metadata)) {
      this.problem("skipped a value that is not a Kubernetes object", line);
    } else {
      const type = typeByShape(value);
      if (type) this.#add({ ...value, ...type }, line);
      else if (this.#kindless.push({ raw: value, line }) > LIMITS.kindless) throw tooManyKindless(line);
    }
  }

  #settle({ apiVersion, kind }: Raw): void {
    const itemKind = text(kind)?.replace(/List$/, "") || undefined;
    for (const { raw, line } of this.#kindless) this.#add({ apiVersion, kind: itemKind, ...raw }, line);
    this.#kindless = [];
  }

  #add(raw: Raw, line: number, deleted = false): void {
    try {
      const isKept = this.#dump.add(raw, deleted);
      if (isKept && EVIDENCE_ONLY.has(raw.kind)) this.otherKinds.add(String(raw.kind));
      else if (isKept) this.#hasRecords = true;
      else if (raw.kind !== "Status") this.#passOver(raw, line);
      else if (raw.status === "Failure")
        this.#incomplete(`the API server answered ${text(raw.reason) ?? "with an error"}`, line);
    } catch (error) {
      if (!(error instanceof MalformedObjectError)) throw error;
      this.problem(`skipped an object: ${error.message}`, line);
    }
  }

  /** Other kinds are no cause for concern, but a pod lost to an editor's slip would be a false all-clear. */
  #passOver(raw: Raw, line: number): void {
    const kind = text(raw.kind) ?? "";
    const letters = kind.normalize("NFKC").replace(/\W/g, "").toLowerCase();
    // Kinds of one's own have a dot in their group, and may share a name or a shape with Kubernetes'.
    const group = groupOf(raw.apiVersion);
    const isCustom = group.includes(".");
    const meant = BUILT_IN_RESOURCES.find(
      (known) => known.kind.toLowerCase() === (!isCustom && isPodShaped(raw) ? "pod" : letters),
    );
    if (meant && meant.kind !== kind) {
      this.problem(`skipped an object of kind "${kind}", which should be "${meant.kind}"`, line);
    } else if (meant && meant.group !== group && !isCustom) {
      const apiVersion = [meant.group, meant.version].filter(Boolean).join("/");
      this.problem(
        `skipped a ${kind} of apiVersion "${text(raw.apiVersion) ?? ""}", which should be "${apiVersion}"`,
        line,
      );
    } else this.otherKinds.add(kind);
  }

  #incomplete(why: string, line: number): void {
    this.problem(`objects may be missing: ${why}`, line);
  }
}

const isPodShaped = ({ spec, status }: Raw): boolean =>
  Array.isArray(object(spec).containers) && "phase" in object(status);

/** Pods and events are the bulk of any dump and look like nothing else, so they need not wait for their list's kind. */
function typeByShape(raw: Raw): Raw | undefined {
  if (raw.kind === "Pod" || (!raw.kind && Array.isArray(object(raw.spec).containers))) {
    return { apiVersion: "v1", kind: "Pod" };
  }
  return isObject(raw.involvedObject ?? raw.regarding) ? { apiVersion: "v1", kind: "Event" } : undefined;
}

function tooManyKindless(line: number): InputError {
  return new InputError(
    `has more than the limit of ${LIMITS.kindless} items with no kind in the list at line ${line}.`,
  );
}
