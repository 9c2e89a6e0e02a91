import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { describe, expect, test } from "vitest";
import { ROOT } from "../../deploy/src/generated.js";
import { dashboards, queries } from "./support/dashboards.js";

/** The Foundation SDK's schema is not part of this repository. GRAFANA_SCHEMA names a copy. */
const SCHEMA = process.env.GRAFANA_SCHEMA ?? join(ROOT, "../shared/outside/grafana-dashboard.schema.json");

describe.each(dashboards)("$name", ({ name, json, panels, variables }) => {
  test.skipIf(!existsSync(SCHEMA))("fits Grafana's schema", () => {
    const ajv = new Ajv({ strict: false, validateFormats: false });
    const schema = JSON.parse(readFileSync(SCHEMA, "utf8"));
    // An override's value is `any` in the SDK's types, as a unit or a width needs. Its schema writes that as "object".
    delete schema.definitions.DynamicConfigValue.properties.value.type;
    const fits = ajv.compile(schema);
    fits(json);
    expect(fits.errors).toBeNull();
    expect(fits({ ...json, panels: [{ type: "stat", titel: "" }] })).toBe(false);
  });

  test("gives every panel a description and a unit", () => {
    expect(panels.filter((panel) => !panel.description || !panel.fieldConfig.defaults.unit)).toEqual([]);
  });

  test("lays its panels out inside the grid, none over another", () => {
    const cells = (json.panels as typeof panels).flatMap(({ gridPos: { x, y, w, h } }) => {
      expect(x + w).toBeLessThanOrEqual(24);
      return Array.from({ length: w * h }, (_, cell) => `${x + (cell % w)},${y + Math.floor(cell / w)}`);
    });
    expect(new Set(cells).size).toBe(cells.length);
  });

  test("uses every variable that it declares, and no other", () => {
    const used = [...JSON.stringify([panels, json.links]).matchAll(/\$\{?([a-z]\w*)/g)].map(([, name]) => name);
    expect(new Set(used)).toEqual(new Set(variables.map(({ name }) => name)));
  });

  test("links to the others, and hands on the data source, the cluster and the team", () => {
    const links = (json.links as { url: string; keepTime: boolean }[]).map(({ url, keepTime }) => ({
      uid: /^\/d\/([\w-]+)\?/.exec(url)?.[1],
      kept: [...url.matchAll(/\$\{(\w+):queryparam\}/g)].map(([, variable]) => variable),
      keepTime,
    }));
    const kept = ["datasource", "cluster", "team_label", "team"];
    const others = dashboards.filter((other) => other.name !== name);
    expect(links).toEqual(others.map((other) => ({ uid: other.json.uid, kept, keepTime: true })));
    expect(variables.map((variable) => variable.name).slice(0, kept.length)).toEqual(kept);
  });

  test("shows the text in its tables as it is", () => {
    const cells = JSON.stringify(panels).match(/"custom\.cellOptions","value":\{"type":"[\w-]+"/g) ?? [];
    expect(cells.filter((cell) => !cell.endsWith('"auto"'))).toEqual([]);
    for (const { fieldConfig } of panels.filter(({ type }) => type === "table"))
      expect(fieldConfig.defaults).toMatchObject({ mappings: [{ options: { result: { text: "$1" } } }] });
  });
});

test("the dashboards keep their addresses", () => {
  expect(dashboards.map(({ name, json }) => [name, json.uid])).toEqual([
    ["overview", "holdup-overview"],
    ["workload", "holdup-workload"],
    ["health", "holdup-health"],
  ]);
});

test("a panel of the overview is narrowed by the team, or says that it is not", () => {
  const wrong = dashboards[0]!.panels.filter(({ title, description, targets }) => {
    const saysSo = /\(all teams\)$|of whichever team/.test(`${description} ${title}`);
    return targets.some(({ expr }) => expr.includes('=~"$team"') === saysSo);
  });
  expect(wrong.map(({ title }) => title)).toEqual([]);
});

test("only series that have a workload are asked for their team", () => {
  const asked = queries.flatMap(({ expr }) =>
    [...expr.matchAll(/(\w+)\{[^{}]*label_\$/g)].map(([, metric]) => metric!),
  );
  expect(new Set(asked.map((metric) => metric.split("_", 2).join("_")))).toEqual(
    new Set(["holdup_workload", "holdup_incident"]),
  );
});

test("the overview's link sets each variable of the workload view", () => {
  const [overview, workload] = dashboards;
  const [, uid, query] = /"\/d\/([\w-]+)\?([^"]+)"/.exec(JSON.stringify(overview!.panels))!;
  expect(uid).toBe(workload!.json.uid);
  const set = [...query!.matchAll(/var-(\w+)=|\$\{(\w+):queryparam/g)].map((match) => match[1] ?? match[2]);
  expect(set.sort()).toEqual(workload!.variables.map(({ name }) => name).sort());
});

test("a link encodes every name that it takes from a row", () => {
  const fields = [...JSON.stringify(dashboards).matchAll(/\$\{__data\.fields\.\w+(:\w+)?\}/g)];
  expect(new Set(fields.map(([, format]) => format))).toEqual(new Set([":percentencode"]));
});
