/** Finds the JSON values and YAML documents in a file's text, among logs and other stray lines. */
import { scannable } from "../../text/json-scanner.js";
import { JsonValue } from "./json.js";
import { CutShort, LIMITS, tooLarge } from "../files/problems.js";
import { Tail } from "../../resources/excerpts/logs.js";
import type { LogOwner, Sink } from "./sink.js";
import { indentOf, isBlank, YamlDocument } from "./yaml.js";

/** A `[` must lead to an object, or close: prompts and log lines begin with one too. */
const JSON_START = /(?:---)?[ \t\ufeff]*(?=\{|\[[ \t]*[{\]\n])/y;
const LOG_START = /^==== START (logs for .+ ====)\s*$/;
const LOG_OWNER = /^logs for container (\S+) of pod ([^\s/]+)\/(\S+) /;
const BOUNDARY = /^(?:---|\.\.\.)(?:\s|$)|^%YAML|^```/;
/** What kubectl says of an empty list, and the comma between objects copied out of one. */
const HARMLESS = /^\s*(?:No resources found|,\s*$)/;

interface Log {
  readonly marker: string;
  readonly owner?: LogOwner;
  readonly tail: Tail;
}

function logFrom(title: string): Log {
  const [, container, namespace = "", pod = ""] = LOG_OWNER.exec(title) ?? [];
  return {
    marker: `==== END ${title}`,
    owner: container === undefined ? undefined : { namespace, pod, container },
    tail: new Tail(),
  };
}

export class Splitter {
  readonly #sink: Sink;
  /** Text that has not been read, for want of what follows it. */
  #pending = "";
  /** The text being read, in the form that JSON is scanned in. It is made once, and only if there is JSON. */
  #bytes: Buffer | undefined;
  #line = 1;
  #json: JsonValue | undefined;
  #yaml: YamlDocument | undefined;
  /** The log being read, with the marker that ends it. A log can hold anything, Kubernetes objects included. */
  #log: Log | undefined;
  #lastStray = -1;

  constructor(sink: Sink) {
    this.#sink = sink;
  }

  write(chunk: string): void {
    const text = this.#pending + chunk;
    this.#bytes = undefined;
    let at = 0;
    while (at < text.length) {
      const next = this.#step(text, at);
      if (next === undefined) break;
      at = next;
    }
    this.#pending = text.slice(at);
    if (this.#pending.length > LIMITS.yamlObject) throw tooLarge("a line of text", this.#line, LIMITS.yamlObject);
  }

  end(): void {
    if (this.#pending) this.write("\n");
    if (this.#json) throw this.#json.cutShort();
    if (this.#log) throw new CutShort("it ends inside a container's log");
    this.#endYaml();
  }

  /** Reads one stretch of text, and gives where it ends, or undefined if more text is needed first. */
  #step(text: string, at: number): number | undefined {
    if (this.#log) return this.#readLog(text, at, this.#log);
    if (this.#json) {
      const end = this.#json.read(text, (this.#bytes ??= scannable(text)), at);
      this.#line = this.#json.line;
      if (this.#json.done) this.#json = undefined;
      return end;
    }
    JSON_START.lastIndex = at;
    const lead = JSON_START.exec(text)?.[0];
    if (lead !== undefined && indentOf(lead) <= (this.#yaml?.margin ?? Infinity)) {
      this.#endYaml();
      this.#json = new JsonValue(this.#sink, this.#line);
      return at + lead.length;
    }
    const end = text.indexOf("\n", at);
    if (end < 0) return undefined;
    this.#readLine(text.slice(text[at] === "\ufeff" ? at + 1 : at, end));
    this.#line++;
    return end + 1;
  }

  /** The marker need not begin a line: a log may end without a newline. */
  #readLog(text: string, at: number, { marker, owner, tail }: Log): number | undefined {
    const found = text.indexOf(marker, at);
    const end = found < 0 ? text.length - marker.length : found + marker.length;
    if (end <= at) return undefined;
    tail.add(text.slice(at, found < 0 ? end : found));
    if (found >= 0) this.#log = undefined;
    if (found >= 0 && owner) this.#sink.log(owner, tail.end());
    for (let next = text.indexOf("\n", at); next >= 0 && next < end; next = text.indexOf("\n", next + 1)) this.#line++;
    return end;
  }

  #readLine(text: string): void {
    const log = LOG_START.exec(text)?.[1];
    if (log) this.#log = logFrom(log);
    if (log || BOUNDARY.test(text)) {
      this.#endYaml();
      return;
    }
    if (this.#yaml?.endsBefore(text)) this.#endYaml();
    if (!this.#yaml && YamlDocument.begins(text)) this.#yaml = new YamlDocument(this.#sink, text, this.#line);
    if (this.#yaml?.add(text, this.#line) || isBlank(text) || HARMLESS.test(text)) return;
    if (this.#lastStray < this.#line - 1) this.#sink.problem("skipped text that is neither JSON nor YAML", this.#line);
    this.#lastStray = this.#line;
  }

  #endYaml(): void {
    this.#yaml?.end();
    this.#yaml = undefined;
  }
}
