/** Reads one top-level JSON value as its text arrives, parsing a list's items one at a time. */
import { CutShort, LIMITS, tooLarge } from "../files/problems.js";
import type { Role, Sink } from "./sink.js";
import { parseYaml } from "./yaml.js";

const MARKS = Buffer.from('\n",[\\]{}');
const [NEWLINE, QUOTE, COMMA, OPEN_ARRAY, BACKSLASH, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = MARKS;
const IS_MARK = Uint8Array.from({ length: 0x10000 }, (_, code) => Number(code < 128 && MARKS.includes(code)));
const ITEMS_KEY = /(?:"items"|\bitems)\s*:\s*\[$/;
/** `kubectl get -o kyaml` has JSON's brackets and quotes, but bare keys. */
const BARE_KEY = /^\s*\{\s*[a-z]\w*: /;

export class JsonValue {
  /** The line that reading has reached. */
  line: number;
  done = false;
  readonly #sink: Sink;
  readonly #firstLine: number;
  #depth = 0;
  #inString = false;
  #escaped = false;
  /** The last character read ended the value's first line. */
  #afterFirstLine = false;
  /** The depth just inside the array of items while that is open, else 0. */
  #listDepth = 0;
  /** The value's text without its items. */
  #shell = "";
  #item = "";
  #itemLine = 0;

  constructor(sink: Sink, line: number) {
    this.#sink = sink;
    this.line = this.#firstLine = line;
  }

  /** Reads from `start` to the end of the value or of the text, and gives where it stopped. */
  read(text: string, start: number): number {
    let kept = start;
    const keep = (end: number): void => {
      this.#keep(text.slice(kept, end));
      kept = end;
    };
    for (let at = start; at < text.length; at++) {
      if (this.#afterFirstLine) {
        this.#afterFirstLine = false;
        if (text.charCodeAt(at) === OPEN_OBJECT && !this.#listDepth) return this.#abandonLine(at);
      }
      if (!this.#escaped) at = nextMark(text, at);
      const code = text.charCodeAt(at);
      if (code === NEWLINE) {
        // No string spans lines, so a lost quote spoils one line and not all that follows.
        this.#inString = this.#escaped = false;
        this.#afterFirstLine = this.line++ === this.#firstLine;
      } else if (this.#inString) {
        this.#inString = this.#escaped || code !== QUOTE;
        this.#escaped = !this.#escaped && code === BACKSLASH;
      } else if (code === QUOTE) {
        this.#inString = true;
      } else if (code === OPEN_OBJECT || code === OPEN_ARRAY) {
        if (this.#depth++ === this.#listDepth) this.#itemLine = this.line;
        if (code === OPEN_OBJECT || this.#listDepth || this.#depth > 2) continue;
        const before = text.slice(Math.max(kept, at - 64), at + 1);
        keep(at + 1);
        if (this.#depth === 1 || ITEMS_KEY.test(before.length > 64 ? before : this.#shell.slice(-64))) {
          this.#listDepth = this.#depth;
        }
      } else if (code === COMMA && this.#depth === this.#listDepth) {
        keep(at);
        kept++;
        this.#endItem();
      } else if (code === CLOSE_OBJECT || code === CLOSE_ARRAY) {
        if (this.#depth-- === this.#listDepth) {
          keep(at);
          this.#endItem();
          this.#listDepth = 0;
        }
        if (this.#depth === 0) {
          keep(at + 1);
          this.#parse(this.#shell, this.#firstLine, "document");
          this.done = true;
          return at + 1;
        }
      }
    }
    keep(text.length);
    return text.length;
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

  #keep(text: string): void {
    if (this.#listDepth) this.#item += text;
    else this.#shell += text;
    if (Math.max(this.#item.length, this.#shell.length) > LIMITS.jsonObject) {
      throw tooLarge("a JSON object", this.#listDepth ? this.#itemLine : this.#firstLine, LIMITS.jsonObject);
    }
  }

  #endItem(): void {
    if (/\S/.test(this.#item)) this.#parse(this.#item, this.#itemLine, "item");
    this.#item = "";
    this.#itemLine = this.line;
  }

  #parse(text: string, line: number, role: Role): void {
    const parsed = BARE_KEY.test(text) ? parseYaml(text, line) : parseJson(text);
    if (parsed) this.#sink[role](parsed.value, line);
    else this.#sink.unreadable(role, "JSON", line);
  }
}

/** Where the next character that gives JSON its shape is, or the last one. Most of the time is spent here. */
function nextMark(text: string, start: number): number {
  let at = start;
  while (at < text.length - 1 && IS_MARK[text.charCodeAt(at)] === 0) at++;
  return at;
}

/** The parser's own message is not passed on: it quotes the text, which may hold a secret. */
export function parseJson(text: string): { value: unknown } | undefined {
  try {
    return { value: JSON.parse(text) };
  } catch {
    return undefined;
  }
}
