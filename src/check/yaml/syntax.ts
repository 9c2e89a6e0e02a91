/** Text to YAML syntax trees, as forgiving as the parsers that Kubernetes tools use. */
import { type CST, type Document, Lexer, LineCounter, Parser } from "yaml";
import { composeYaml } from "../../text/yaml.js";
import { MAX_DEPTH, MAX_DOCUMENTS, MAX_STRAY_TOKENS, MAX_TOKENS, tooDeep } from "./limits.js";

export interface Syntax {
  readonly documents: readonly Document.Parsed[];
  readonly lines: LineCounter;
  readonly text: string;
}

/** Each repair parses the file again, so their number is bounded by the text that may be parsed in all. */
const MAX_REPARSED_CHARACTERS = 8_000_000;
const MAX_REPAIRS = 200;
/** One token of a flow collection: a quoted scalar, a comment, an indicator or a word. */
const FLOW_TOKEN = /\s+|"(?:[^"\\]|\\[^])*"|'(?:[^']|'')*'|#.*|[[\]{},:]|[^\s[\]{},]+/y;

export function parseSyntax(file: string, original: string): Syntax {
  const text = splitJsonStream(original.replaceAll(/\r\n?/g, "\n"));
  refuseIfTooLong(file, text);
  let latest = parse(file, text);
  let repaired: string | undefined = text;
  const repairs = Math.min(MAX_REPAIRS, Math.ceil(MAX_REPARSED_CHARACTERS / (text.length + 1)));
  for (let round = 0; round < repairs && latest.unclosed !== undefined; round++) {
    repaired = indentContinuation(repaired, latest.unclosed);
    if (repaired === undefined) break;
    const next = parse(file, repaired);
    // A bracket or quote that really is unclosed is best reported as it was written.
    if (firstErrorLine(next) <= firstErrorLine(latest)) break;
    latest = next;
  }
  return latest;
}

/** Lexing alone is several times quicker than parsing, and keeps nothing. */
function refuseIfTooLong(file: string, text: string): void {
  const tooMany = (limit: number, what: string): Error =>
    new Error(`${file}: has more than ${limit} YAML ${what}, which is the limit; check it in parts`);
  let [tokens, documents] = [0, 0];
  for (const lexeme of new Lexer().lex(text)) {
    if (++tokens > MAX_TOKENS) throw tooMany(MAX_TOKENS, "tokens");
    if (lexeme === "---" && ++documents > MAX_DOCUMENTS) throw tooMany(MAX_DOCUMENTS, "documents");
  }
}

function firstErrorLine({ documents, lines }: Syntax): number {
  const error = documents.find(({ errors }) => errors.length > 0)?.errors[0];
  return error ? lines.linePos(error.pos[0]).line : Infinity;
}

/** kubectl takes JSON objects one after another, as jq writes them. */
function splitJsonStream(text: string): string {
  return /^\s*\{/.test(text) ? text.replaceAll(/(\}[ \t]*\n+)\{/g, "$1--- {") : text;
}

function parse(file: string, text: string): Syntax & { unclosed?: number } {
  const lines = new LineCounter();
  lines.addNewLine(0);
  const parser = new Parser(lines.addNewLine);
  let unclosed: number | undefined;
  let stray = 0;

  function* tokens(): Generator<CST.Token> {
    for (const lexeme of new Lexer().lex(text)) {
      if (lexeme === FLOW_END) unclosed ??= parser.stack.find(({ type }) => type === "flow-collection")?.offset;
      else if (isCutQuote(lexeme, parser)) unclosed ??= parser.offset;
      for (const token of parser.next(lexeme)) {
        if (token.type === "error" && ++stray > MAX_STRAY_TOKENS) return;
        yield token;
      }
      if (parser.stack.length > MAX_DEPTH + 2) throw tooDeep(file, lines.linePos(parser.offset).line);
    }
    yield* parser.end();
  }

  const documents = composeYaml(tokens(), {
    schema: "failsafe",
    uniqueKeys: false,
    strict: false,
    resolveKnownTags: false,
  });
  return { documents, lines, unclosed, text };
}

/** The lexer's mark for a flow collection that indentation has ended. */
const FLOW_END = "\x18";

function isCutQuote(lexeme: string, parser: Parser): boolean {
  const mark = lexeme.charAt(0);
  return (
    (mark === '"' || mark === "'") && !lexeme.slice(1).endsWith(mark) && parser.stack.at(-1)?.type !== "block-scalar"
  );
}

/**
 * The specification wants the later lines of `[...]`, `{...}` and quoted text indented; go-yaml and PyYAML do not, and
 * real manifests rely on that. Indenting them changes no value and no line number.
 */
function indentContinuation(text: string, start: number): string | undefined {
  let depth = 0;
  FLOW_TOKEN.lastIndex = start;
  do {
    const token = FLOW_TOKEN.exec(text)?.[0];
    if (token === undefined) return undefined;
    if (token === "[" || token === "{") depth++;
    if (token === "]" || token === "}") depth--;
  } while (depth > 0);
  const end = FLOW_TOKEN.lastIndex;
  const span = text.slice(start, end);
  if (/^---/m.test(span)) return undefined;
  const indent = " ".repeat(Math.min(start - text.lastIndexOf("\n", start), 2 * MAX_DEPTH));
  return text.slice(0, start) + span.replaceAll("\n", `\n${indent}`) + text.slice(end);
}
