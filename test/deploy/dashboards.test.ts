import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { describe, expect, test } from "vitest";
import { ROOT } from "../../deploy/src/generated.js";
import { dashboards } from "./support/dashboards.js";

/** The Foundation SDK's schema is not part of this repository. GRAFANA_SCHEMA names a copy. */
const SCHEMA = process.env.GRAFANA_SCHEMA ?? join(ROOT, "../shared/outside/grafana-dashboard.schema.json");

describe.each(dashboards)("$name", ({ json, panels, variables }) => {
  test.skipIf(!existsSync(SCHEMA))("fits Grafana's schema", () => {
    const ajv = new Ajv({ strict: false, validateFormats: false });
    const fits = ajv.compile(JSON.parse(readFileSync(SCHEMA, "utf8")));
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
    const used = [...JSON.stringify(panels).matchAll(/\$\{?([a-z]\w*)/g)].map(([, name]) => name);
    expect(new Set(used)).toEqual(new Set(variables.map(({ name }) => name)));
  });
});

test("the overview's link sets each variable of the workload view", () => {
  const [overview, workload] = dashboards;
  const [, uid, query] = /"\/d\/([\w-]+)\?([^"]+)"/.exec(JSON.stringify(overview!.json))!;
  expect(uid).toBe(workload!.json.uid);
  const set = [...query!.matchAll(/var-(\w+)=|\$\{(\w+):queryparam/g)].map((match) => match[1] ?? match[2]);
  expect(set).toEqual(workload!.variables.map(({ name }) => name));
});

test("a link encodes every name that it takes from a row", () => {
  const fields = [...JSON.stringify(dashboards).matchAll(/\$\{__data\.fields\.\w+(:\w+)?\}/g)];
  expect(new Set(fields.map(([, format]) => format))).toEqual(new Set([":percentencode"]));
});
