/** Finds the JSON values and YAML documents in a file's text, among logs and other stray lines. */
import { scannable } from "../../text/json-scanner.js";
import { JsonValue } from "./json.js";
import { CutShort, LIMITS, tooLarge } from "../files/problems.js";
import type { Sink } from "./sink.js";
import { indentOf, isBlank, YamlDocument } from "./yaml.js";

/** A `[` must lead to an object, or close: prompts and log lines begin with one too. */
const JSON_START = /(?:---)?[ \t\ufeff]*(?=\{|\[[ \t]*[{\]\n])/y;
const LOG_START = /^==== START (logs for .+ ====)\s*$/;
const BOUNDARY = /^(?:---|\.\.\.)(?:\s|$)|^%YAML|^```/;
/** What kubectl says of an empty list, and the comma between objects copied out of one. */
const HARMLESS = /^\s*(?:No resources found|,\s*$)/;

export class Splitter {
  readonly #sink: Sink;
  /** Text that has not been read, for want of what follows it. */
  #pending = "";
  /** The text being read, in the form that JSON is scanned in. It is made once, and only if there is JSON. */
  #bytes: Buffer | undefined;
  #line = 1;
  #json: JsonValue | undefined;
  #yaml: YamlDocument | undefined;
  /** The marker that ends the log being passed over. A log can hold anything, Kubernetes objects included. */
  #logEnd: string | undefined;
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
    if (this.#logEnd) throw new CutShort("it ends inside a container's log");
    this.#endYaml();
  }

  /** Reads one stretch of text, and gives where it ends, or undefined if more text is needed first. */
  #step(text: string, at: number): number | undefined {
    if (this.#logEnd) return this.#skipLog(text, at, this.#logEnd);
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
  #skipLog(text: string, at: number, marker: string): number | undefined {
    const found = text.indexOf(marker, at);
    const end = found < 0 ? text.length - marker.length : found + marker.length;
    if (end <= at) return undefined;
    if (found >= 0) this.#logEnd = undefined;
    for (let next = text.indexOf("\n", at); next >= 0 && next < end; next = text.indexOf("\n", next + 1)) this.#line++;
    return end;
  }

  #readLine(text: string): void {
    const log = LOG_START.exec(text)?.[1];
    if (log) this.#logEnd = `==== END ${log}`;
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
