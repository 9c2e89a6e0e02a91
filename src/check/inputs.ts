/** Reads files, and finds out which format each document is in. */
import { either, invalid, type Report, suspect, unchecked } from "./finding.js";
import { buildkite } from "./formats/buildkite.js";
import { daskGateway } from "./formats/dask-gateway.js";
import { fragments } from "./formats/fragments.js";
import { manifests } from "./formats/manifests.js";
import { skypilot } from "./formats/skypilot.js";
import type { Format, FormatName } from "./subject.js";
import { get, itemsOf, type Node } from "./tree.js";
import { readDocuments } from "./yaml/read.js";
import { goYaml } from "./yaml/scalars.js";
import { parseSyntax, type Syntax } from "./yaml/syntax.js";

export interface Input {
  readonly file: string;
  readonly text: string;
}

/** In the order in which they are tried. */
const FORMATS = [manifests, fragments, daskGateway, buildkite, skypilot];

export interface Reading {
  readonly as?: FormatName;
  /** The format of documents that no format recognises. */
  readonly otherwise?: FormatName;
}

const named = (name: FormatName | undefined): Format | undefined => FORMATS.find((format) => format.name === name);

export function readInput({ file, text }: Input, reading: Reading, report: Report): [Format, Node][] {
  const syntax = parseSyntax(file, text);
  // A format has its own dialect of YAML, so the file is read once to tell the format, and again to hear of faults.
  const draft = readDocuments(file, syntax, goYaml, () => undefined).flatMap(unwrap);
  const formats = draft.map((document) => named(reading.as) ?? FORMATS.find((format) => format.recognises(document)));
  const usual = formats.find(Boolean) ?? named(reading.otherwise);
  const documents = readAll(file, syntax, usual ?? manifests, report).flatMap(unwrap);
  const [first] = documents;
  if (!usual) {
    const fix = `Say so with --as ${either(FORMATS.map(({ name }) => name))}. For a fragment, use --partial.`;
    if (first) report(first.origin, unchecked("Cannot tell what kind of file this is.", fix));
    return [];
  }
  if (first && reading.as && usual.expects && !documents.some((document) => usual.recognises(document))) {
    report(
      first.origin,
      suspect(`Nothing here is a pod setting of ${usual.name}.`, `Check that it has ${usual.expects}.`),
    );
  }
  return documents.flatMap((document, index): [Format, Node][] => {
    if (document.kind !== "scalar") return [[formats[index] ?? usual, document]];
    report(
      document.origin,
      invalid("This document is plain text, not a map.", 'Remove it, or write "key: value" lines.'),
    );
    return [];
  });
}

export function readPatches({ file, text }: Input, report: Report): Node[] {
  return readAll(file, parseSyntax(file, text), manifests, report);
}

function readAll(file: string, syntax: Syntax, { dialect }: Format, report: Report): Node[] {
  let faults = 0;
  const documents = readDocuments(file, syntax, dialect, (origin, problem) => {
    faults++;
    report(origin, problem);
  });
  // An empty pipe usually means that the command before it failed, which must not pass for a clean result.
  if (documents.length + faults === 0) {
    report({ file, line: 1, column: 1 }, unchecked("This input is empty.", "Check the command that wrote it."));
  }
  return documents;
}

/** A JSON array of manifests, as jq makes one. */
function unwrap(document: Node): readonly Node[] {
  const items = itemsOf(document);
  return items.length > 0 && items.every((item) => get(item, "kind")) ? items : [document];
}
