// Tells a story to the shipped rules, and checks which alerts fire and what they say.
import { read } from "./chart.js";
import { asScraped, enforcedRules, exported, forOpenShift, OWN } from "./openshift.js";
import { END, type Firing, type Labels, onlyAlerts, promtool, type Story } from "./promtool.js";
import { JOB, JOB_LABELS, replica, type Spell, spell, workloadLabels } from "./scrapes.js";

export const RULES = [read("deploy/alerts.yaml")];

/**
 * Checks a story on the plain rules, and then on the chart's under OpenShift's user monitoring, where `relabel` says
 * what becomes of an alert's labels. The chart's rules read one job, so stories of others are told only once.
 */
export async function everywhere(story: Story, checks: (relabel: (labels: Labels) => Labels) => object) {
  await promtool(
    RULES,
    story,
    checks((labels) => labels),
  );
  const jobs = Array.from({ length: END }, (_, minute) => story(minute).map(([, { job }]) => job)).flat();
  if (jobs.some((job) => job !== JOB)) return;
  const rules = enforcedRules((await forOpenShift()).one("PrometheusRule").spec);
  const relabel = (labels: Labels) => ({ ...exported(labels), namespace: OWN });
  await promtool([JSON.stringify(rules)], asScraped(story), checks(relabel));
}

export const fires = (story: Story, ...firings: Firing[]) =>
  everywhere(story, (relabel) => onlyAlerts(firings.map(([labels, ...times]) => [relabel(labels), ...times])));
export const alone =
  (options: Spell | ((minute: number) => Spell)): Story =>
  (minute) =>
    replica(spell(minute, typeof options === "function" ? options(minute) : options));

export const stuck = (severity = "critical", labels: Labels = workloadLabels()) => ({
  alertname: "HoldupWorkloadStuck",
  severity,
  ...labels,
});
export const failed = (labels: Labels = JOB_LABELS) => ({
  alertname: "HoldupWorkloadFailed",
  severity: "warning",
  ...labels,
});
export const blind = (labels: Labels = { job: JOB }) => ({ alertname: "HoldupBlind", severity: "critical", ...labels });

/** The annotations that lead elsewhere, from a daemon without an external URL. */
export const linksOf = (alertname: string) => ({
  runbook: `docs/alerts.md#${alertname.toLowerCase()}`,
  runbook_url: "",
  ...(alertname !== "HoldupBlind" && { page_url: "" }),
});

export function says(story: Story, minute: number, { alertname, ...labels }: Labels, annotations: Labels) {
  const exp_annotations = { ...linksOf(alertname!), ...annotations };
  return everywhere(story, (relabel) => {
    const exp_alerts = [{ exp_labels: relabel(labels), exp_annotations }];
    return { alert_rule_test: [{ eval_time: `${minute * 60}s`, alertname, exp_alerts }] };
  });
}
