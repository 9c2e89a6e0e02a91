// Asks promtool what the dashboards' panels show in a story.
import { interpolate, type Panel, queries } from "./dashboards.js";
import { asScraped, enforcedQuery, exported, forOpenShift } from "./openshift.js";
import { type Labels, promtool, seriesName, type Story } from "./promtool.js";

export const CHOSEN = { namespace: "shop", workload: "web", __range: "10m", __rate_interval: "2m" };

/** By panel: its series, or only how many are above zero where Prometheus may choose between two. */
export type Shown = Record<string, [Labels, number][] | number>;

/** A panel's query in the chart's dashboards for OpenShift. */
async function queryOnOpenShift(panel: string) {
  const [name, title] = panel.split(": ");
  const files = Object.assign({}, ...(await forOpenShift()).all("ConfigMap").map(({ data }) => data));
  const panels: Panel[] = JSON.parse(files[`holdup-${name}.json`]).panels;
  return panels.find((each) => each.type !== "row" && each.title === title)!.targets[0]!.expr;
}

/**
 * Checks what the panels show for each choice of variables, as shipped and under OpenShift's user monitoring. The time
 * range ends at `to`, by default minute 20.
 */
export async function showsEach(story: Story, views: [chosen: Labels, Shown][]) {
  const checks = async (query: (title: string) => string | Promise<string>, relabel: (labels: Labels) => Labels) => ({
    promql_expr_test: await Promise.all(
      views.flatMap(([chosen, panels]) =>
        Object.entries(panels).map(async ([title, shown]) => {
          const expr = interpolate(await query(title), relabel({ ...CHOSEN, ...chosen }));
          const series: [Labels, number][] = typeof shown === "number" ? [[{}, shown]] : shown;
          return {
            expr: typeof shown === "number" ? `count((${expr}) > 0)` : expr,
            eval_time: chosen.to ?? "20m",
            exp_samples: series.map(([labels, value]) => ({ labels: seriesName("", relabel(labels)), value })),
          };
        }),
      ),
    ),
  });
  const shipped = (title: string) => queries.find(({ panel }) => panel === title)!.expr;
  await promtool([], story, await checks(shipped, (labels) => labels));
  const enforced = async (title: string) => enforcedQuery(await queryOnOpenShift(title));
  await promtool([], asScraped(story), await checks(enforced, exported));
}

export const shows = (story: Story, panels: Shown, chosen: Labels = {}) => showsEach(story, [[chosen, panels]]);
