import { DASHBOARDS } from "../../../dashboards/src/index.js";
import { parseDuration } from "../../../src/text/time.js";
import { read } from "./chart.js";

export interface Panel {
  type: string;
  title: string;
  description?: string;
  gridPos: { x: number; y: number; w: number; h: number };
  fieldConfig: { defaults: { unit?: string } };
  targets: { expr: string; instant: boolean; legendFormat: string; interval?: string }[];
}

/** As shipped. */
export const dashboards = Object.keys(DASHBOARDS).map((name) => {
  const json = JSON.parse(read(`dashboards/${name}.json`));
  const variables: { name: string; type: string; query: string }[] = json.templating.list;
  return { name, json, variables, panels: (json.panels as Panel[]).filter((panel) => panel.type !== "row") };
});

export const queries = dashboards.flatMap(({ name, panels }) =>
  panels.flatMap(({ title, targets }) => targets.map((target) => ({ panel: `${name}: ${title}`, ...target }))),
);

const seconds = (duration: string) => parseDuration(duration)!;

/** Does what Grafana does to a query, with `All` wherever there is such a choice and `chosen` has none. */
export function interpolate(expression: string, chosen: Record<string, string>) {
  const values: Record<string, string> = {
    cluster: ".*",
    kind: ".*",
    team: ".*",
    team_label: "team",
    __interval: "1m",
    ...chosen,
  };
  if (chosen.__range) values.__range_s = `${seconds(chosen.__range)}`;
  return expression.replace(/\$\{(\w+)\}|\$([a-z_]\w*)/g, (_, braced?: string, bare?: string) => {
    const name = (braced ?? bare)!;
    if (!Object.hasOwn(values, name)) throw new Error(`no value for $${name}`);
    return values[name]!;
  });
}

/** Grafana takes this for the scrape interval, unless the data source or the query's minimum step says otherwise. */
const ASSUMED_SCRAPE = "15s";

/** Grafana's `$__rate_interval` for a panel with a point every `step` seconds. */
export function rateInterval({ interval = ASSUMED_SCRAPE }: { interval?: string }, step: number) {
  const scrape = seconds(interval);
  return `${Math.max(step + scrape, 4 * scrape)}s`;
}
