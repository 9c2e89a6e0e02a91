/** Reads YAML line by line, parsing a list's items one at a time. */
import { CST, Lexer } from "yaml";
import { composeYaml, yamlTokens } from "../../text/yaml.js";
import { CutShort, InputError, LIMITS, tooLarge } from "../files/problems.js";
import type { Sink } from "./sink.js";

/** Kubernetes' field names are lower camel case, which tells them from most stray text. */
const TOP_KEY = /^(["']?)(?!error:)([a-z][\w.-]*)\1 *:(?: |$)/;
const ENTRY = /^-(?: |$)/;
const BLANK = /^\s*(?:#|$)/;

/** Gives undefined for text that is not YAML, and throws for text past a limit. */
export function parseYaml(text: string, line: number): { value: unknown } | undefined {
  if (text.length > LIMITS.yamlObject) throw tooLarge("a YAML object", line, LIMITS.yamlObject);
  const refuse = (what: string): InputError =>
    new InputError(`has YAML at line ${line} ${what}. Save it with kubectl's -o json instead.`);
  const tooManyAliases = `whose aliases expand past the limit of ${LIMITS.yamlAliases}`;
  const tokens = yamlTokens(text, { depth: LIMITS.yamlDepth, aliases: LIMITS.yamlAliases }, (limit) =>
    refuse(limit === "depth" ? `nested past the limit of ${LIMITS.yamlDepth} levels` : tooManyAliases),
  );
  // The check for repeated keys takes quadratic time.
  const [document] = composeYaml(tokens, { uniqueKeys: false, merge: true, logLevel: "silent" });
  if (!document || document.errors.length) return undefined;
  try {
    return { value: document.toJS({ maxAliasCount: LIMITS.yamlAliases }) };
  } catch (error) {
    if (error instanceof Error && error.message.startsWith("Excessive alias count")) throw refuse(tooManyAliases);
    return undefined;
  }
}

function definesAnchor(text: string): boolean {
  return /[:-] +&/.test(text) && [...new Lexer().lex(text)].some((lexeme) => CST.tokenType(lexeme) === "anchor");
}

/** One document. `add` takes its lines, and `end` must follow. */
export class YamlDocument {
  /** The indentation of its top level, which text pasted from elsewhere may have. */
  readonly margin: number;
  readonly #sink: Sink;
  readonly #firstLine: number;
  readonly #keys = new Set<string>();
  /** The document's text without its items. */
  #shell = "";
  /** Inside the list of items. A document that is itself a sequence starts there. */
  #inList: boolean;
  #itemIndent: number | undefined;
  #item = "";
  #itemLine = 0;
  /** Later items may refer to an anchor, so from the first one on they are parsed together. */
  #anchored = false;

  constructor(sink: Sink, first: string, line: number) {
    this.#sink = sink;
    this.#firstLine = line;
    this.margin = indentOf(first);
    this.#inList = ENTRY.test(first.slice(this.margin));
  }

  static begins(text: string): boolean {
    const content = text.trimStart();
    return TOP_KEY.test(content) || ENTRY.test(content);
  }

  /** `kubectl get -o yaml >> FILE` writes no `---`, so a top-level key that comes again begins the next document. */
  endsBefore(text: string): boolean {
    if (indentOf(text) > this.margin || !YamlDocument.begins(text)) return false;
    const key = TOP_KEY.exec(text.slice(this.margin))?.[2];
    return indentOf(text) < this.margin || (key !== undefined && this.#keys.has(key));
  }

  /** Gives false for a line that can be no part of the document. */
  add(text: string, line: number): boolean {
    const indent = indentOf(text);
    const content = text.slice(indent);
    const key = indent === this.margin ? TOP_KEY.exec(content) : null;
    if (key) {
      this.#endItem();
      this.#keys.add(key[2] ?? "");
      this.#inList = key[2] === "items" && BLANK.test(content.slice(key[0].length));
    } else if (ENTRY.test(content)) {
      if (this.#inList && indent === (this.#itemIndent ??= indent)) this.#beginItem(line);
    } else if (indent <= this.margin && !BLANK.test(content)) {
      return false;
    }
    if (this.#itemLine) this.#item += `${text}\n`;
    else this.#shell += `${text}\n`;
    if (Math.max(this.#item.length, this.#shell.length) > LIMITS.yamlObject) {
      const what = this.#anchored ? "a YAML list with anchors" : "a YAML object";
      throw tooLarge(what, this.#itemLine || this.#firstLine, LIMITS.yamlObject);
    }
    return true;
  }

  end(): void {
    // kubectl writes a list's kind after its items. Nothing else shows that YAML was cut.
    if (this.#keys.has("items") && this.#keys.has("apiVersion") && !this.#keys.has("kind")) {
      throw new CutShort(`the YAML list that begins at line ${this.#firstLine} lacks its closing "kind" line`);
    }
    this.#endItem();
    const parsed = parseYaml(this.#shell, this.#firstLine);
    if (parsed) this.#sink.document(parsed.value, this.#firstLine);
    else this.#sink.unreadable("document", "YAML", this.#firstLine);
  }

  #beginItem(line: number): void {
    this.#anchored ||= definesAnchor(this.#item);
    if (this.#anchored) return;
    this.#endItem();
    this.#itemLine = line;
  }

  #endItem(): void {
    if (!this.#itemLine) return;
    const items = parseYaml(this.#item, this.#itemLine)?.value;
    if (Array.isArray(items)) for (const item of items) this.#sink.item(item, this.#itemLine);
    else this.#sink.unreadable("item", "YAML", this.#itemLine);
    this.#item = "";
    this.#itemLine = 0;
  }
}

export function indentOf(text: string): number {
  return text.search(/[^ ]|$/);
}

export function isBlank(text: string): boolean {
  return BLANK.test(text);
}
