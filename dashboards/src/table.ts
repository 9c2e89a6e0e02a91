/** A table is one query. Columns from several would have to be merged by Grafana, where no test can see the rows. */
import * as common from "@grafana/grafana-foundation-sdk/common";
import { MappingType } from "@grafana/grafana-foundation-sdk/dashboard";
import { PromQueryFormat } from "@grafana/grafana-foundation-sdk/prometheus";
import * as tables from "@grafana/grafana-foundation-sdk/table";
import { type About, describe, query } from "./panels.js";

/** Labels that hold a number, and its unit. */
const NUMBERS: Readonly<Record<string, string>> = { started: "dateTimeAsIso", lost: "s" };
const HEADINGS: Readonly<Record<string, string>> = { root_cause: "root cause", lost: "member time lost" };
const SENTENCES = ["summary", "hint"];

const WORD_WIDTH = 100;
const SENTENCE_WIDTH = 360;
const TIME_WIDTH = 170;

export function sortedBy(
  heading: string,
  order: "largest first" | "smallest first",
): common.TableSortByFieldStateBuilder[] {
  return [new common.TableSortByFieldStateBuilder().displayName(heading).desc(order === "largest first")];
}

/** Grafana's schema wants an object for a matcher's options, which `byName` does not take. */
function override(panel: tables.PanelBuilder, names: string[], properties: Readonly<Record<string, unknown>>): void {
  if (names.length === 0) return;
  panel.withOverride({
    matcher: { id: "byNames", options: { mode: "include", names: names.map((name) => HEADINGS[name] ?? name) } },
    properties: Object.entries(properties).map(([id, value]) => ({ id, value })),
  });
}

/**
 * A row for each series, largest first. `columns` are labels, and `Value` is shown among them under `heading`, or else
 * last. With no heading it is left out.
 */
export function table(
  about: About,
  columns: string[],
  heading: string | undefined,
  expression: string,
): tables.PanelBuilder {
  const target = query(expression).instant().format(PromQueryFormat.Table);
  const panel = describe(new tables.PanelBuilder(), about, 8, [target]).filterable(true).minWidth(WORD_WIDTH);
  const numbers = Object.entries(NUMBERS).filter(([name]) => columns.includes(name));
  if (numbers.length > 0) {
    const conversions = numbers.map(([targetField]) => ({ targetField, destinationType: "number" }));
    panel.withTransformation({ id: "convertFieldType", options: { conversions } });
  }
  const order = [...new Set(["Time", ...columns, "Value"])];
  panel.withTransformation({
    id: "organize",
    options: {
      excludeByName: { Time: true, Value: !heading },
      indexByName: Object.fromEntries(order.map((column, index) => [column, index])),
      renameByName: {
        Value: heading,
        ...Object.fromEntries(Object.entries(HEADINGS).filter(([name]) => columns.includes(name))),
      },
    },
  });
  if (heading) panel.sortBy(sortedBy(heading, "largest first"));
  for (const [name, unit] of numbers) override(panel, [name], { unit, "custom.minWidth": TIME_WIDTH });
  override(
    panel,
    SENTENCES.filter((name) => columns.includes(name)),
    {
      "custom.minWidth": SENTENCE_WIDTH,
      "custom.cellOptions": { type: common.TableCellDisplayMode.Auto, wrapText: true },
      "custom.inspect": true,
    },
  );
  // This maps text, and only text, to itself. The panel's unit would otherwise make "2 mins" of a namespace named 120.
  return panel.mappings([{ type: MappingType.RegexToText, options: { pattern: "^(.*)$", result: { text: "$1" } } }]);
}
