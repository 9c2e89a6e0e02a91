/** Reads one top-level JSON value as its text arrives, parsing a list's items one at a time. */
import { JsonScanner, type Role } from "../../text/json-scanner.js";
import { CutShort, LIMITS, tooLarge } from "../files/problems.js";
import type { Sink } from "./sink.js";
import { parseYaml } from "./yaml.js";

/** `kubectl get -o kyaml` has JSON's brackets and quotes, but bare keys. */
const BARE_KEY = /^\s*\{\s*[a-z]\w*: /;

export class JsonValue {
  done = false;
  readonly #sink: Sink;
  readonly #firstLine: number;
  readonly #scanner: JsonScanner;
  /** What has arrived of the current item, and of the value without its items. */
  readonly #text: Record<Role, string> = { item: "", document: "" };
  /** The last character read ended the value's first line. */
  #afterFirstLine = false;

  constructor(sink: Sink, line: number) {
    this.#sink = sink;
    this.#firstLine = line;
    this.#scanner = new JsonScanner(line);
  }

  /** The line that reading has reached. */
  get line(): number {
    return this.#scanner.line;
  }

  /** Reads to the end of the value or of the text, and gives where it stopped. `bytes` is `scannable(text)`. */
  read(text: string, bytes: Buffer, start: number): number {
    let at = start;
    while (at < text.length && !this.done) {
      if (this.#afterFirstLine && text[at] === "{" && !this.#scanner.inList) return this.#abandonLine(at);
      const onFirstLine = this.line === this.#firstLine;
      const { role, end, next, stop, line } = this.#scanner.scan(bytes, at);
      this.#afterFirstLine = onFirstLine && this.line > this.#firstLine;
      this.#text[role] += text.slice(at, end);
      if (this.#text[role].length > LIMITS.jsonObject) throw tooLarge("a JSON object", line, LIMITS.jsonObject);
      if (stop === "complete") this.#parse(role, line);
      at = next;
    }
    return at;
  }

  cutShort(): CutShort {
    return new CutShort(`it ends at line ${this.line}, inside the JSON that begins at line ${this.#firstLine}`);
  }

  /** In JSON Lines, a line that was cut is followed by a whole one. */
  #abandonLine(at: number): number {
    this.#sink.unreadable("document", "JSON", this.#firstLine);
    this.done = true;
    return at;
  }

  #parse(role: Role, line: number): void {
    const text = this.#text[role];
    this.#text[role] = "";
    this.done = role === "document";
    if (!/\S/.test(text)) return;
    const parsed = BARE_KEY.test(text) ? parseYaml(text, line) : parseJson(text);
    if (parsed) this.#sink[role](parsed.value, line);
    else this.#sink.unreadable(role, "JSON", line);
  }
}

/** The parser's own message is not passed on: it quotes the text, which may hold a secret. */
export function parseJson(text: string): { value: unknown } | undefined {
  try {
    return { value: JSON.parse(text) };
  } catch {
    return undefined;
  }
}
