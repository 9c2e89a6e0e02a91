/** The forms that Kubernetes' names, keys, paths and addresses take. */
import { isIPv6 } from "node:net";
import { withoutValue } from "../../text/secrets/env.js";
import type { Field, Rule } from "../field.js";
import { quote } from "../finding.js";
import { between, required } from "./basics.js";

interface Form {
  readonly name: string;
  readonly accepts: (text: string) => boolean;
  readonly advice: string;
  /** A likely correction. It is offered only if it is valid. */
  readonly repair?: (text: string) => string;
  /** The text as a finding may repeat it. */
  readonly shown?: (text: string) => string;
}

/** An empty or absent value passes. */
export function form({ name, accepts, advice, repair, shown }: Form): (field: Field, text?: string) => void {
  return (field, text = field.text) => {
    if (!text || accepts(text)) return;
    const repaired = repair?.(text.slice(0, 1000).normalize("NFKD").replaceAll(/\p{M}/gu, ""));
    const example = repaired && accepts(repaired) ? `, such as ${quote(repaired)}` : "";
    field.error(`${quote(shown?.(text) ?? text)} is not a valid ${name}.`, `${advice}${example}.`);
  };
}

const LABEL = /^[a-z\d](?:[-a-z\d]*[a-z\d])?$/;
const WORD = /^[a-z\d](?:[-\w.]*[a-z\d])?$/i;
const isWord = (text: string): boolean => text.length <= 63 && WORD.test(text);
const dashed = (text: string, others: RegExp): string =>
  text.replaceAll(others, "-").replaceAll(/^[-_.]+|[-_.]+$/g, "");

export const isDnsLabel = (text: string): boolean => text.length <= 63 && LABEL.test(text);

const isSubdomain = (text: string): boolean => text.length <= 253 && text.split(".").every((part) => LABEL.test(part));

export function isQualifiedName(text: string): boolean {
  const slash = text.indexOf("/");
  return isWord(text.slice(slash + 1)) && (slash < 0 || isSubdomain(text.slice(0, slash)));
}

export const dnsLabel = form({
  name: "name",
  accepts: isDnsLabel,
  advice: "Use at most 63 lower-case letters, digits and '-', with a letter or digit at each end",
  repair: (text) => dashed(text.toLowerCase(), /[^a-z\d]+/g),
});

const SUBDOMAIN: Form = {
  name: "name",
  accepts: isSubdomain,
  advice: "Use at most 253 lower-case letters, digits, '-' and '.', with a letter or digit at each end",
  repair: (text) => dashed(text.toLowerCase(), /[^a-z\d.]+/g),
};
export const subdomain = form(SUBDOMAIN);
/** The start of a name, which may end in a dash. */
export const namePrefix = form({ ...SUBDOMAIN, accepts: (text) => isSubdomain(text.replace(/.-$/s, "a")) });

const KEY: Form = {
  name: "key",
  accepts: isQualifiedName,
  advice:
    "Use at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end, " +
    "after an optional lower-case prefix like example.com/",
  repair: (text) => dashed(text, /[^\w./]+/g),
};
export const qualifiedName = form(KEY);
export const annotationKey = form({ ...KEY, accepts: (text) => isQualifiedName(text.toLowerCase()) });

export const labelValue = form({
  name: "label value",
  accepts: isWord,
  advice: "Use at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end",
  repair: (text) => dashed(text, /[^\w.]+/g),
});

/** Applies a form to each key of a map. */
export function keys(check: (field: Field, text: string) => void): Rule {
  return (map) => {
    for (const field of map.entries) {
      if (field.name === "") field.error("A key must not be empty.", "Name or remove it.");
      check(field, field.name);
    }
  };
}

export const labels: Rule = (map) => {
  keys(qualifiedName)(map);
  for (const field of map.entries) labelValue(field);
};

export const portName = form({
  name: "port name",
  accepts: (text) => text.length <= 15 && LABEL.test(text) && /[a-z]/.test(text) && !text.includes("--"),
  advice: "Use at most 15 lower-case letters, digits and single inner '-', with at least one letter",
  repair: (text) => dashed(text.toLowerCase().slice(0, 15), /[^a-z\d]+/g),
});

export const portNumber = between(1, 65535);

export const port: Rule = (field) => {
  const { text = "" } = field;
  if (/^\d+$/.test(text))
    field.error(`${quote(text)} is a string, so it is read as a port's name.`, `Remove the quotes: ${text}`);
  else portName(field);
  portNumber(field);
};

export const envName = form({
  shown: (text) => (text.includes("=") ? withoutValue(text) : text),
  name: "variable name",
  accepts: (text) => /^[ -<>-~]+$/.test(text),
  advice: "Use printable ASCII characters other than '='",
});

export const dataKey = form({
  name: "ConfigMap or Secret key",
  accepts: (text) => /^[-\w.]{1,253}$/.test(text) && text !== "." && !text.startsWith(".."),
  advice: "Use at most 253 letters, digits, '-', '_' and '.'",
});

const stepsBack = (path: string): boolean => path.split("/").includes("..");

export const noBacksteps = form({ name: "path", accepts: (text) => !stepsBack(text), advice: "Write it without '..'" });

const RELATIVE: Form = {
  name: "relative path",
  accepts: (text) => !text.startsWith("/") && !stepsBack(text),
  advice: "Write it without a leading '/' and without '..'",
  repair: (text) => text.replace(/^\/+/, ""),
};
export const relativePath = form(RELATIVE);
/** The kubelet keeps its own files under names that start with two dots. */
export const fileInVolume = form({ ...RELATIVE, accepts: (text) => RELATIVE.accepts(text) && !text.startsWith("..") });

// Unlike Node, the API server still takes leading zeros.
const isIPv4 = (text: string): boolean =>
  /^\d+(?:\.\d+){3}$/.test(text) && text.split(".").every((part) => +part < 256);

export const ipAddress = form({
  name: "IP address",
  accepts: (text) => isIPv4(text) || (!text.includes("%") && isIPv6(text.replaceAll(/\b0+(?=[\da-f])/gi, ""))),
  advice: "Write an address like 10.0.0.1 or 2001:db8::1",
});

/** A list whose items must each be present and of a form. */
export function listOf(check: Rule): Rule {
  return (list) => {
    for (const item of list.items) {
      required(item);
      check(item);
    }
  };
}
