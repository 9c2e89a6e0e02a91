import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll } from "vitest";
import type { Interests } from "../../src/resources/changes.js";
import { EXCERPT_SCHEMAS } from "../../src/resources/excerpts/index.js";
import { readInput } from "../../src/sources/files/index.js";

export const NO_INTERESTS: Interests = { customResources: [], annotations: new Set() };

/** The fixtures are kubectl's output for one namespace: a ready pod, and a Deployment whose image does not exist. */
export const fixturePath = (name: string) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));
export const fixture = (name: string) => readFileSync(fixturePath(name), "utf8");

const scratch = mkdtempSync(join(tmpdir(), "holdup-files-"));
afterAll(() => rmSync(scratch, { recursive: true }));
let files = 0;

export const freshPath = (extension = "") => join(scratch, `file-${files++}${extension}`);

export function save(content: string | Uint8Array, path = freshPath()) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

export async function readPath(path: string, interests = NO_INTERESTS) {
  const warnings: string[] = [];
  const input = await readInput(path, interests, (warning) => warnings.push(warning.replace(`${path}: `, "")));
  const records = input.changes
    .flatMap(({ change }) => (change.type === "put" && !(change.resource in EXCERPT_SCHEMAS) ? [change.record] : []))
    .sort((a, b) => `${a.type} ${a.name}`.localeCompare(`${b.type} ${b.name}`));
  return { ...input, warnings, records, pods: records.filter((record) => record.type === "pod") };
}

export const read = (content: string | Uint8Array) => readPath(save(content));
