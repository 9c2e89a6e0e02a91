// Pins what programs are written against. A new name is one more line in released.txt. No line may ever go.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createProgram } from "../../src/cli/program.js";
import * as vocabulary from "../../src/model/vocabulary.js";
import { holdup } from "../support/daemon.js";
import { because, plant } from "../support/plant.js";
import { scene, serve } from "../serve/support.js";

interface Schema {
  properties?: Record<string, Schema>;
  required?: string[];
  anyOf?: Schema[];
  items?: Schema;
  additionalProperties?: Schema;
  type?: string;
  $ref?: string;
}

function typeOf({ anyOf, items, additionalProperties, type, $ref }: Schema): string {
  if (anyOf) return anyOf.map(typeOf).join("|");
  if (items) return `${typeOf(items)}[]`;
  return additionalProperties ? `{${typeOf(additionalProperties)}}` : ($ref?.split("/").at(-1) ?? String(type));
}

function fields(path: string, { properties = {}, required = [], items, anyOf }: Schema): string[] {
  if (anyOf) return anyOf.flatMap((each) => fields(path, each));
  if (items) return fields(`${path}[]`, items);
  return Object.entries(properties).flatMap(([name, schema]) => [
    `field ${path}.${name}${required.includes(name) ? "" : "?"} ${typeOf(schema)}`,
    ...fields(`${path}.${name}`, schema),
  ]);
}

async function surface(): Promise<string[]> {
  plant({ late: because("NodesFull") });
  const { json, text } = await serve(scene());
  const { paths, components } = await json("/openapi.json");
  const routes = Object.entries<{ get: { parameters?: { name: string }[] } }>(paths).flatMap(([path, { get }]) => [
    `route ${path}`,
    ...(get.parameters ?? []).map(({ name }) => `parameter ${path} ${name}`),
  ]);
  const scrape = await text("/metrics");
  const metrics = [
    ...[...scrape.matchAll(/^# TYPE (.*)/gm)].map(([, declared]) => `metric ${declared}`),
    ...[...scrape.matchAll(/^(\w+)\{(.*)\}/gm)].flatMap(([, name, labels]) =>
      [...labels!.matchAll(/(\w+)="[^"]*"/g)].map(([, label]) => `label ${name} ${label}`),
    ),
  ];
  const flags = createProgram().commands.flatMap((command) =>
    command.options.flatMap(({ long, short }) =>
      [long, short].flatMap((flag) => (flag ? `flag ${command.name()} ${flag}` : [])),
    ),
  );
  const { STATES, CAUSES, ROLLUP_FLAGS, CULPRIT_KINDS, CONTAINER_STATES, WORKLOAD_PHASES } = vocabulary;
  const { ALL_REASONS: REASONS, EVIDENCE_SOURCES, INCIDENT_ENDINGS } = vocabulary;
  const lists = { STATES, ROLLUP_FLAGS, CULPRIT_KINDS, CONTAINER_STATES, WORKLOAD_PHASES, REASONS, EVIDENCE_SOURCES };
  const words = Object.entries({ ...CAUSES, ...lists, INCIDENT_ENDINGS });
  return [
    ...routes,
    ...Object.entries<Schema>(components.schemas).flatMap(([name, schema]) => fields(name, schema)),
    ...metrics,
    ...flags,
    ...words.flatMap(([list, all]) => all.map((word) => `word ${list} ${word}`)),
  ];
}

test("all that was released is still there, and all that is there is pinned", async () => {
  const released = readFileSync(new URL("released.txt", import.meta.url), "utf8")
    .trim()
    .split("\n");
  const present = new Set(await surface());
  expect(
    released.filter((line) => !present.has(line)),
    "this breaks users' programs",
  ).toEqual([]);
  expect(
    [...present].filter((line) => !released.includes(line)),
    "add these to released.txt",
  ).toEqual([]);
});

test.each([
  [0, "--version"],
  [0, "status --from examples/zoo.jsonl.gz"],
  [1, "status --from examples/zoo.jsonl.gz --fail-if-stuck"],
  [2, "status --from nowhere.json"],
  [1, "check test/surface/invalid-pod.yaml"],
  [2, "check nowhere.yaml"],
  [2, "wait"],
  [2, "no-such-command"],
])("exit code %i: holdup %s", async (code, args) => {
  expect((await holdup(args.split(" "))).code).toBe(code);
});
