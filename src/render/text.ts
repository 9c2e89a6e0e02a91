import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";

const BREAKS = /[\t\n\v\f\r\u0085\u2028\u2029]+/g;
/** Controls, half surrogates and invisible formatting (bidi included), but for the joiners that scripts and emoji need. */
const UNSAFE = /(?![\u200c\u200d])[\p{Cc}\p{Cf}\p{Cs}]/gu;
const PRINTABLE_ASCII = /^[ -~]*$/;

/** One line that a terminal can only print: breaks become spaces, and control, escape and bidi characters `�`. */
export function terminalText(text: string): string {
  return text.replace(BREAKS, " ").replace(UNSAFE, "\ufffd");
}

/** The terminal columns that plain text takes. Most is ASCII, which needs no costly segmenting. */
export function columnsOf(text: string): number {
  return PRINTABLE_ASCII.test(text) ? text.length : stringWidth(text);
}

/** Breaks plain text between words, and inside a word only where it is longer than a line. */
export function wrap(text: string, width: number): string[] {
  return columnsOf(text) <= width ? [text] : wrapAnsi(text, Math.max(2, width), { hard: true }).split("\n");
}

/** Wraps `text` after `lead`, with later lines indented as far. */
export function hang(lead: string, text: string, width: number): string[] {
  const indent = " ".repeat(lead.length);
  return wrap(text, width - lead.length).map((line, index) => (index ? indent : lead) + line);
}

/** Puts a blank line between those blocks that have any lines, and ends in a newline. */
export function paragraphs(blocks: readonly (readonly string[])[]): string {
  return blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join("\n")}\n`)
    .join("\n");
}

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 } as const;
export type Style = keyof typeof STYLES;
export type Paint = (text: string, style: Style | undefined) => string;

export function painter(color = false): Paint {
  return (text, style) => (color && style && text ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text);
}
