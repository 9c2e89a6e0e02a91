/** What the dashboards share: settings, variables and links. */
import {
  type Dashboard,
  DashboardBuilder,
  DashboardCursorSync,
  DashboardLinkBuilder,
  DashboardLinkType,
  DatasourceVariableBuilder,
  QueryVariableBuilder,
  RowBuilder,
  VariableHide,
  VariableRefresh,
  VariableSort,
} from "@grafana/grafana-foundation-sdk/dashboard";
import { DATASOURCE, type Panel } from "./panels.js";
import { IN_CLUSTER, TEAM_LABEL } from "./promql.js";

/** By the name in the title. */
const UIDS = { Overview: "holdup-overview", Workload: "holdup-workload", Health: "holdup-health" } as const;

/** A link's query that keeps the choices in these variables. */
const keeping = (...names: string[]): string => names.map((name) => `\${${name}:queryparam}`).join("&");

/** For the rows of a table. */
export const toWorkload = new DashboardLinkBuilder("Open this workload").url(
  `/d/${UIDS.Workload}?\${__url_time_range}&${keeping("datasource", "team_label", "team")}&` +
    // A kind or a name can hold anything, `&` and `#` included.
    Object.entries({ cluster: "cluster", namespace: "namespace", kind: "workload_kind", workload: "workload" })
      .map(([name, field]) => `var-${name}=\${__data.fields.${field}:percentencode}`)
      .join("&"),
);

/** A workload has series only while it is in trouble, so a variable lists those that were in the time range. */
export function troubled(scope: string): string {
  return `{__name__=~"holdup_workload_desired|holdup_workload_failed", ${scope}}`;
}

/** A choice among the values that `label` has in `series`. */
export function variable(name: string, title: string, series: string, label = name): QueryVariableBuilder {
  return new QueryVariableBuilder(name)
    .label(title)
    .datasource(DATASOURCE)
    .query(`label_values(${series}, ${label})`)
    .refresh(VariableRefresh.OnTimeRangeChanged)
    .sort(VariableSort.AlphabeticalAsc);
}

/** `.*` also matches a series that lacks the label, as all do in a Prometheus that serves one cluster. */
export function orAll(choice: QueryVariableBuilder): QueryVariableBuilder {
  return choice.includeAll(true).allValue(".*").current({ text: "All", value: "$__all" });
}

/**
 * Grafana drops a choice that is no longer on offer whenever it refreshes a variable, which would turn the view of a
 * team that has recovered into that of all teams. So these two are read only when the dashboard is opened.
 */
function teamVariables(): QueryVariableBuilder[] {
  return [
    new QueryVariableBuilder("team_label")
      .label("Team label")
      .description("The key given to --label that names a workload's team.")
      .datasource(DATASOURCE)
      .query("label_names(holdup_workload_desired)")
      .regex("/^label_(.+)$/")
      .sort(VariableSort.AlphabeticalAsc)
      .current({ text: "team", value: "team" }),
    orAll(variable("team", "Team", troubled(IN_CLUSTER), TEAM_LABEL))
      .description(
        "Those that had trouble in the time range when the page was loaded. All includes workloads of no team.",
      )
      .multi(true),
  ].map((each) => each.refresh(VariableRefresh.OnDashboardLoad));
}

interface Layout {
  readonly name: keyof typeof UIDS;
  readonly description: string;
  /** The team narrows nothing here, and is only handed on by the links. */
  readonly hidesTeam?: boolean;
  /** After the data source, the cluster and the team. */
  readonly variables: readonly QueryVariableBuilder[];
  /** By title. Panels flow left to right, over 24 columns. */
  readonly rows: Readonly<Record<string, readonly Panel[]>>;
}

export function dashboard({ name, description, hidesTeam, variables, rows }: Layout): Dashboard {
  const builder = new DashboardBuilder(`holdup / ${name}`)
    .uid(UIDS[name])
    .description(description)
    .tags(["holdup"])
    .time({ from: "now-3h", to: "now" })
    .refresh("30s")
    .tooltip(DashboardCursorSync.Crosshair)
    .variables([
      new DatasourceVariableBuilder("datasource").label("Data source").type("prometheus"),
      orAll(variable("cluster", "Cluster", "holdup_stale")).multi(true),
      ...teamVariables().map((each) => (hidesTeam ? each.hide(VariableHide.HideVariable) : each)),
      ...variables,
    ]);
  // Not all variables: the workload view takes one namespace, where the overview may have many.
  const kept = keeping("datasource", "cluster", "team_label", "team");
  for (const [other, uid] of Object.entries(UIDS).filter(([each]) => each !== name))
    builder.link(new DashboardLinkBuilder(other).type(DashboardLinkType.Link).url(`/d/${uid}?${kept}`).keepTime(true));
  let id = 0;
  for (const [row, panels] of Object.entries(rows)) {
    builder.withRow(new RowBuilder(row).id(++id));
    for (const panel of panels) builder.withPanel(panel.id(++id));
  }
  return builder.build();
}
