import { Ajv } from "ajv";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { CHART, sourceFiles } from "../../deploy/src/generated.js";
import { valuesSchema } from "../../deploy/src/values-schema.js";
import { FLAGS } from "../../src/cli/flags.js";
import { CULPRIT_KINDS } from "../../src/model/vocabulary.js";
import { ALL_FAMILIES } from "../../src/serve/metrics/scrape.js";
import { read } from "./support/chart.js";

test("generated files are in step with their sources", async () => {
  for (const [path, text] of Object.entries(await sourceFiles())) expect(read(path), "npm run generate").toBe(text);
});

test("the chart and the plain manifests have the package's version", () => {
  const { version } = JSON.parse(read("package.json"));
  expect(parse(read(`${CHART}/Chart.yaml`))).toMatchObject({ version, appVersion: version });
  expect(read("deploy/kustomize/holdup.yaml")).toContain(`image: holdup:${version}\n`);
});

test("the chart's defaults, with their commented examples, fit its schema", () => {
  const ajv = new Ajv();
  const withExamples = read(`${CHART}/values.yaml`)
    .replace("config: {}", "config:")
    .replace(/^# {2}/gm, "  ");
  expect(parse(withExamples).config).toHaveProperty("stuckAfterBy");
  ajv.validate(valuesSchema, parse(withExamples));
  expect(ajv.errors).toBeNull();
});

describe("the chart takes a setting just if the daemon does", () => {
  const fits = new Ajv().compile(valuesSchema);
  const durations = ["0", "90s", "1h30m", "1.5h", "2d", "never", "300", "5 minutes", "-1s", ""];
  const samples = {
    externalUrl: [
      "https://a.example.com",
      "http://[::1]:9464/holdup/",
      "a.example.com",
      "ftp://a",
      "https://me@a",
      "https://a/?b",
      "https://a/#b",
    ],
    slowAfter: durations,
    stuckAfter: durations,
    logLevel: ["trace", "debug", "info", "warn", "error", "fatal", "silent"],
    maxMemberSeries: [-1, 0, 1.5, 999_999_999, 1e9],
    label: [["team"], ["app.kubernetes.io/name"], ["cost centre"], ["team=shop"], ["a/b/c"], [""]],
  };

  test.each(Object.entries(samples))("%s", (key, values) => {
    const daemonTakes = (value: unknown) => {
      try {
        FLAGS[key as keyof typeof samples].parse(String(value));
        return true;
      } catch {
        return false;
      }
    };
    const all: unknown[] = values;
    expect(
      all.filter((value) => fits(key === "externalUrl" ? { [key]: value } : { config: { [key]: value } })),
    ).toEqual(all.filter(daemonTakes));
  });
});

test("the rules and the dashboards read only metrics that the daemon has", () => {
  const rules = read("deploy/alerts.yaml").replace(/^ *#.*/gm, "");
  const text = [rules, ...["overview", "workload", "health"].map((name) => read(`dashboards/${name}.json`))].join();
  const named = [...text.matchAll(/\bholdup_\w*[a-z]\b/g)].map(([name]) => name);
  const facts = [...rules.matchAll(/fact=["'](\w+)/g)].map(([, fact]) => `holdup_workload_${fact}`);
  const known = new Set(ALL_FAMILIES.map(({ name }) => name));
  // The two histograms are prom-client's, and deploy.test.ts finds their series.
  expect(new Set([...named, ...facts].filter((name) => !known.has(name)))).toEqual(
    new Set(["holdup_time_to_ready_seconds_bucket", "holdup_state_duration_seconds_bucket"]),
  );
});

test("all that the Dockerfile copies is in the build context", () => {
  const copied = [...read("deploy/Dockerfile").matchAll(/^COPY (?!--from)(.*) \S+$/gm)].flatMap(([, paths]) =>
    paths!.split(" "),
  );
  const admitted = [...read(".dockerignore").matchAll(/^!(.*)/gm)].map(([, path]) => path);
  expect(new Set(copied)).toEqual(new Set(admitted));
});

test("the package and the image hold the runbook", () => {
  expect(JSON.parse(read("package.json")).files).toContain("docs/alerts.md");
  expect(read("deploy/Dockerfile")).toContain("\nCOPY docs/alerts.md docs/alerts.md\n");
});

describe("the rules", () => {
  const text = read("deploy/alerts.yaml");
  const rules: { alert?: string; annotations: Record<string, string> }[] = parse(text).groups[0].rules;

  test.each(rules.filter(({ alert }) => alert))("$alert has its runbook entry", ({ alert, annotations }) => {
    expect(annotations.runbook).toBe(`docs/alerts.md#${alert!.toLowerCase()}`);
    // That one is sent to no one.
    if (alert !== "HoldupBehindSharedCulprit")
      expect(annotations.runbook_url).toContain(`/runbook#${alert!.toLowerCase()}{{`);
    expect(read("docs/alerts.md")).toContain(`\n## ${alert}\n`);
  });

  test("name only kinds of culprit that exist", () => {
    expect(CULPRIT_KINDS).toEqual(expect.arrayContaining(/"culprit_kind", "(.*)"/.exec(text)![1]!.split("|")));
  });
});
