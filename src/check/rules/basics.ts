/** The small rules that the tables of this folder are made of. */
import { conflict, type Field, type Rule } from "../field.js";
import { either, quote } from "../finding.js";
import { nearest } from "../../text/nearest.js";

export const MAX_INT32 = 2 ** 31 - 1;

/** Applies rules to a field of the object, named by a dotted path. */
export function at(path: string, ...rules: Rule[]): Rule {
  const keys = path.split(".");
  return (object) => {
    const field = object.get(...keys);
    for (const rule of rules) rule(field);
  };
}

/** Applies rules to every item of a list, or value of a map. */
export function each(...rules: Rule[]): Rule {
  return (collection) => {
    for (const field of [...collection.items, ...collection.entries]) for (const rule of rules) rule(field);
  };
}

export function when(holds: (field: Field) => boolean, ...rules: Rule[]): Rule {
  return (field) => {
    if (holds(field)) for (const rule of rules) rule(field);
  };
}

export const required: Rule = (field) => {
  const holder = field.parent?.node;
  if (field.isSet || (holder && holder.kind !== "map" && holder.kind !== "list" && field.parent.exists)) return;
  if (field.text === "") notEmpty(field);
  else field.lacks(`${what(field)} is required.`, field.exists ? "Give it at least one item." : "Set it.");
};

/** For the fields where Kubernetes does tell "" from absent. */
export const notEmpty: Rule = (field) => {
  if (field.text === "") field.error(`${what(field)} must not be empty.`, "Give it a value.");
};

const what = (field: Field): string => (typeof field.key === "number" ? "This item" : field.name);

export function forbidden(why: string): Rule {
  return (field) => {
    if (field.isSet) field.error(`${field.name} may not be set ${why}.`, "Remove it.");
  };
}

export function oneOf(...values: string[]): Rule {
  return (field) => {
    if (!field.text || values.includes(field.text)) return;
    const near = nearest(field.text, values);
    const choices = either(values.filter(Boolean));
    field.error(`${quote(field.text)} is not ${choices}.`, near ? `Did you mean ${quote(near)}?` : `Use ${choices}.`);
  };
}

export function between(least: number, most = Infinity): Rule {
  return (field) => {
    const { integer } = field;
    if (integer === undefined || (integer >= least && integer <= most)) return;
    const range = most === Infinity ? `${least} or more` : `from ${least} to ${most}`;
    field.error(`${integer} is out of range.`, `Use a number ${most === Infinity ? "of " : ""}${range}.`);
  };
}

export const nonNegative = between(0);

export function atMostItems(most: number): Rule {
  return (list) => {
    const { length } = list.items;
    if (length > most) list.error(`${list.name} has ${length} items.`, `Keep at most ${most}.`);
  };
}

/** Calls `found` for each field whose identity an earlier one has. One with no identity is passed over. */
export function repeats(
  fields: readonly Field[],
  found: (field: Field, earlier: Field) => void,
  identify: (field: Field) => unknown = (field) => field.value,
): void {
  const seen = new Map<unknown, Field>();
  for (const field of fields) {
    const identity = identify(field);
    const earlier = seen.get(identity);
    if (earlier) found(field, earlier);
    else if (identity) seen.set(identity, field);
  }
}

export function duplicate(field: Field, earlier: Field): void {
  conflict(field, earlier, `The ${field.name} ${quote(String(field.value))} is used twice.`, "Change or remove one.");
}

/** No two items of the list have the same value under `key`. */
export function unique(key: string): Rule {
  return (list) => {
    repeats(
      list.items.map((item) => item.get(key)),
      duplicate,
    );
  };
}

export function atMostOne(...keys: string[]): Rule {
  return (object) => {
    const [first, second] = keys.map((key) => object.get(key)).filter(({ isSet }) => isSet);
    if (!first || !second) return;
    const fix = `Keep one. A patch removes the other with null.`;
    conflict(second, first, `${first.name} and ${second.name} cannot both be set.`, fix);
  };
}

export function atLeastOne(...keys: string[]): Rule {
  return (object) => {
    if (!keys.some((key) => object.get(key).isSet)) object.lacks(`One of ${either(keys)} is required.`, "Set one.");
  };
}

export function exactlyOne(...keys: string[]): Rule {
  return (object) => {
    atMostOne(...keys)(object);
    atLeastOne(...keys)(object);
  };
}

export const ifPresent = (...rules: Rule[]): Rule => when(({ exists }) => exists, ...rules);

/** Applies rules to an object whose `key` has one of the values. */
export function whenIs(key: string, values: readonly string[], ...rules: Rule[]): Rule {
  return when((object) => values.includes(object.get(key).text ?? ""), ...rules);
}
