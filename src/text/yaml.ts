import { Composer, type CST, type Document, Lexer, Parser } from "yaml";

export interface YamlLimits {
  readonly depth: number;
  readonly aliases: number;
}

/**
 * YAML's syntax trees, for a `Composer`. It stops at the first token past a limit, since the library would work
 * through the whole text and then overflow the stack.
 */
export function yamlTokens(text: string, limits: YamlLimits, refuse: (limit: keyof YamlLimits) => Error): CST.Token[] {
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  let aliases = 0;
  for (const lexeme of new Lexer().lex(text)) {
    tokens.push(...parser.next(lexeme));
    // Beside the collections, the stack holds the document and the present scalar.
    if (parser.stack.length - 2 > limits.depth) throw refuse("depth");
    if (lexeme.startsWith("*") && ++aliases > limits.aliases) throw refuse("aliases");
  }
  return [...tokens, ...parser.end()];
}

/** Gives at least one document, since errors would otherwise have nowhere to stand. */
export function composeYaml(
  tokens: Iterable<CST.Token>,
  options: ConstructorParameters<typeof Composer>[0],
): Document.Parsed[] {
  // Each stray token is an Error, and on a file full of them, stack traces take three quarters of the time.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return [...new Composer(options).compose(tokens, true)];
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}
