/** The few kinds of panel that the dashboards use. */
import * as bargauge from "@grafana/grafana-foundation-sdk/bargauge";
import * as common from "@grafana/grafana-foundation-sdk/common";
import {
  FieldColorBuilder,
  FieldColorModeId,
  MappingType,
  ThresholdsConfigBuilder,
  ThresholdsMode,
} from "@grafana/grafana-foundation-sdk/dashboard";
import { DataqueryBuilder } from "@grafana/grafana-foundation-sdk/prometheus";
import * as stats from "@grafana/grafana-foundation-sdk/stat";
import * as statetimeline from "@grafana/grafana-foundation-sdk/statetimeline";
import type * as tables from "@grafana/grafana-foundation-sdk/table";
import * as timeseries from "@grafana/grafana-foundation-sdk/timeseries";

export type Panel =
  | stats.PanelBuilder
  | bargauge.PanelBuilder
  | timeseries.PanelBuilder
  | tables.PanelBuilder
  | statetimeline.PanelBuilder;

export const DATASOURCE: common.DataSourceRef = { type: "prometheus", uid: "${datasource}" };

export interface About {
  readonly title: string;
  readonly description: string;
  /** The default is a plain count. */
  readonly unit?: "s" | "bytes" | "percentunit";
  /** Of 24 columns. */
  readonly width: number;
}

/** PromQL by legend. */
type Queries = Readonly<Record<string, string>>;

export function describe<Kind extends Panel>(
  panel: Kind,
  about: About,
  height: number,
  targets: DataqueryBuilder[],
): Kind {
  panel
    .title(about.title)
    .description(about.description)
    .unit(about.unit ?? "short")
    .datasource(DATASOURCE)
    .span(about.width)
    .height(height)
    .targets(targets.map((target, index) => target.datasource(DATASOURCE).refId(String.fromCharCode(65 + index))));
  return panel;
}

/**
 * Grafana sizes `$__rate_interval` for a scrape every 15 s, unless the query has a minimum step. With a slower scrape
 * the window would hold one sample, which gives no rate. The panel's own minimum interval would not widen it enough.
 * It is also the least step of a subquery, which is `$__interval` so that a long time range costs no more steps.
 */
const SLOWEST_SCRAPE = "1m";

export function query(expression: string, legend = "__auto"): DataqueryBuilder {
  const target = new DataqueryBuilder().expr(expression).legendFormat(legend);
  return /\$__(rate_)?interval/.test(expression) ? target.interval(SLOWEST_SCRAPE) : target;
}

function lastValue(): common.ReduceDataOptionsBuilder {
  return new common.ReduceDataOptionsBuilder().calcs(["lastNotNull"]);
}

function legend(): common.VizLegendOptionsBuilder {
  return new common.VizLegendOptionsBuilder().showLegend(true).placement(common.LegendPlacement.Bottom);
}

export function fixedColor(color: string): FieldColorBuilder {
  return new FieldColorBuilder().mode(FieldColorModeId.Fixed).fixedColor(color);
}

/** One number. With `alarm`, it is green at zero and takes that colour from one up. */
export function stat(about: About & { readonly alarm?: string }, expression: string): stats.PanelBuilder {
  const panel = describe(new stats.PanelBuilder(), about, 4, [query(expression).instant()])
    .reduceOptions(lastValue())
    .graphMode(common.BigValueGraphMode.None);
  if (!about.alarm) return panel.colorScheme(fixedColor("text"));
  const steps = [
    { value: null, color: "green" },
    { value: 1, color: about.alarm },
  ];
  return panel.thresholds(new ThresholdsConfigBuilder().mode(ThresholdsMode.Absolute).steps(steps));
}

/** A bar for each series, largest first. */
export function bars(about: About, name: string, expression: string): bargauge.PanelBuilder {
  return (
    describe(new bargauge.PanelBuilder(), about, 8, [query(`sort_desc(${expression})`, name).instant()])
      .reduceOptions(lastValue())
      .orientation(common.VizOrientation.Horizontal)
      .displayMode(common.BarGaugeDisplayMode.Basic)
      .colorScheme(fixedColor("blue"))
      .min(0)
      // Grafana leaves the name off a lone bar unless it has a display name.
      .displayName(name.replace(/{{(\w+)}}/g, (_, label: string) => `\${__field.labels.${label}}`))
  );
}

export function graph(about: About, queries: Queries): timeseries.PanelBuilder {
  const targets = Object.entries(queries).map(([name, expression]) => query(expression, name).range());
  return describe(new timeseries.PanelBuilder(), about, 8, targets)
    .min(0)
    .lineInterpolation(common.LineInterpolation.StepAfter)
    .showPoints(common.VisibilityMode.Never)
    .legend(legend())
    .tooltip(
      new common.VizTooltipOptionsBuilder().mode(common.TooltipDisplayMode.Multi).sort(common.SortOrder.Descending),
    );
}

export function stacked(about: About, queries: Queries): timeseries.PanelBuilder {
  return graph(about, queries)
    .fillOpacity(40)
    .stacking(new common.StackingConfigBuilder().mode(common.StackingMode.Normal));
}

/** A band for each series. A value is a position in `colors`, counted from one, and is shown as that entry's name. */
export function timeline(
  about: About,
  colors: Readonly<Record<string, string>>,
  name: string,
  expression: string,
): statetimeline.PanelBuilder {
  const results = Object.entries({ none: "transparent", ...colors }).map(([text, color]) => ({ text, color }));
  return describe(new statetimeline.PanelBuilder(), about, 10, [query(expression, name).range()])
    .mappings([{ type: MappingType.ValueToText, options: Object.fromEntries(results.entries()) }])
    .colorScheme(fixedColor("transparent"))
    .mergeValues(true)
    .showValue(common.VisibilityMode.Auto)
    .fillOpacity(80)
    .legend(legend());
}
