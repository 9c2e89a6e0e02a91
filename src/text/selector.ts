import { own } from "../model/objects.js";
import type { Labels } from "../model/values.js";

export type Selector = (labels: Labels) => boolean;

const MAX_LENGTH = 4096;
const KEY = String.raw`(?:[a-z0-9][a-z0-9.-]*/)?[A-Za-z0-9][\w.-]*`;
const VALUE = /^(?:[A-Za-z0-9][\w.-]*)?$/;
const EXISTS = new RegExp(`^(!?) ?(${KEY})$`);
const COMPARES = new RegExp(`^(${KEY}) ?(==|=|!=|<|>) ?(.*)$`);
const AMONG = new RegExp(String.raw`^(${KEY}) (in|notin) ?\(([^()]*)\)$`);

function parseTerm(term: string): Selector | undefined {
  const [, not, name] = EXISTS.exec(term) ?? [];
  if (name) return (labels) => (own(labels, name) === undefined) === (not === "!");

  const [, key, operator, operand = ""] = AMONG.exec(term) ?? COMPARES.exec(term) ?? [];
  const values = operand.split(",").map((value) => value.trim());
  if (!key || !values.every((value) => VALUE.test(value))) return undefined;
  if (operator === "<" || operator === ">") {
    const sign = operator === "<" ? -1 : 1;
    return /^\d+$/.test(operand)
      ? (labels) => Math.sign(Number(own(labels, key) || NaN) - Number(operand)) === sign
      : undefined;
  }
  const wanted = operator !== "!=" && operator !== "notin";
  const among = new Set<string | undefined>(values);
  return (labels) => among.has(own(labels, key)) === wanted;
}

/** Splits at the commas that are outside parentheses. */
function termsOf(text: string): string[] {
  const terms: string[] = [];
  let open = false;
  for (const piece of text.split(",")) {
    terms.push(open ? `${terms.pop() ?? ""},${piece}` : piece);
    if (/[()]/.test(piece)) open = piece.lastIndexOf("(") > piece.lastIndexOf(")");
  }
  return terms.map((term) => term.trim().replace(/\s+/g, " "));
}

/** Reads a label selector as kubectl does. Throws an error that names the faulty term. */
export function parseSelector(text: string): Selector {
  if (text.length > MAX_LENGTH) throw new Error(`a selector may have ${MAX_LENGTH} characters at most`);
  if (text.trim() === "") return () => true;
  const tests = termsOf(text).map((term) => {
    const test = parseTerm(term);
    if (!test)
      throw new Error(`${JSON.stringify(term)} is not a label requirement, such as app=web, tier!=db or env in (a,b)`);
    return test;
  });
  return (labels) => tests.every((test) => test(labels));
}
