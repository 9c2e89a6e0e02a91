// What the alerts say with a daemon that explains. alerts.ts has what they say with one that does not.
import { test } from "vitest";
import type { Labels, Sample, Story } from "../support/promtool.js";
import {
  ADDRESS,
  down,
  during,
  EXTERNAL_URL,
  failure,
  JOB_LABELS,
  replica,
  type Spell,
  spell,
  workloadLabels,
} from "../support/scrapes.js";
import { failed, fires, says, stuck } from "../support/stories.js";

const needs = (secret: string) => ({ summary: `Container app needs Secret ${secret}.`, hint: `Create ${secret}.` });
const MISSING: Spell = { blockers: { "ConfigError/SecretMissing": 3 }, explanation: needs("db") };
const COUNTS = "3 members blocked by ConfigError/SecretMissing. 0 of 3 ready.";
const WEB = {
  summary: "Deployment shop/web is stuck",
  command: "holdup status -o wide -n shop Deployment/web",
  page_url: `${ADDRESS}/?namespace=shop&kind=Deployment&workload=web&show=all`,
  runbook_url: `${ADDRESS}/runbook#holdupworkloadstuck`,
};

const daemon = (samples: Sample[], instance = "a") => replica([EXTERNAL_URL, ...samples], { target: { instance } });

/** The text changes at 8, on one replica a minute later. Both are replaced from 12 to 15. It is mended at 19. */
const eventful: Story = (minute) => {
  if (during(minute, 12, 15)) return down();
  return [0, 1].flatMap((lag) => {
    const explanation = needs(minute < 8 + lag ? "db" : "queue");
    const now = { ...MISSING, explanation, oldReady: minute < 10 ? 2 : 0, recovering: minute >= 19, until: 20 };
    return daemon(spell(minute, now), `${minute < 12 ? "old" : "new"}-${lag}`);
  });
};

test("it stays one alert while its text changes, replicas differ, holdup restarts and the workload recovers", () =>
  fires(eventful, [stuck(), 6.5, 20]));

test.each([
  ["replicas differ", 8.5, "db", `Blocked for 7m. 2 old pods still serve. ${COUNTS}`],
  ["holdup restarts", 14, "queue", `Blocked for 10m. No old pod serves. ${COUNTS}`],
  ["the workload recovers", 19.5, "queue", "Blocked for 18m. No member is blocked right now. 0 of 3 ready."],
])("while %s it has one summary, its hint, how long and both links", (_, minute, secret, rest) =>
  says(eventful, minute, stuck(), { ...WEB, description: [...Object.values(needs(secret)), rest].join("\n") }),
);

test("past the cap it has the counts and the links, with a name that is encoded", () => {
  const labels = workloadLabels("a&b=c#d e");
  return says(
    (minute) => daemon(spell(minute, { ...MISSING, labels, explanation: undefined })),
    7,
    stuck("critical", labels),
    {
      ...WEB,
      summary: "Deployment shop/a&b=c#d e is stuck",
      command: "holdup status -o wide -n shop 'Deployment/a&b=c#d e'",
      page_url: `${ADDRESS}/?namespace=shop&kind=Deployment&workload=a%26b%3Dc%23d+e&show=all`,
      description: COUNTS,
    },
  );
});

test("HoldupReplicaFailure has them too, and says nothing of old pods where that is unknown", () => {
  const explanation = { summary: "It would exceed quota q.", hint: "Raise it." };
  const refused = { blockers: { "CreateRejected/QuotaExceeded": 3 }, refused: true, explanation };
  return says(
    (minute) => daemon(spell(minute, refused)),
    7,
    { ...stuck("warning"), alertname: "HoldupReplicaFailure" },
    {
      ...WEB,
      summary: "Deployment shop/web cannot create its pods",
      runbook_url: `${ADDRESS}/runbook#holdupreplicafailure`,
      description:
        "It would exceed quota q.\nRaise it.\nBlocked for 6m. 3 members refused: QuotaExceeded. A pod that is refused does not show in kubectl get pods.",
    },
  );
});

test.each([
  ["says why and when", false, "It has failed.\nFailed: BackoffLimitExceeded. That was 6m ago."],
  ["does not take the explanation of a run that is stuck now", true, "Failed: BackoffLimitExceeded."],
])("HoldupWorkloadFailed %s", (_, isStuck, description) => {
  const why: Sample = ["holdup_workload_explanation", { ...JOB_LABELS, summary: "It has failed." }, 1];
  const story: Story = (minute) =>
    daemon([...failure(minute, { at: 1 }), ...(isStuck ? spell(minute, { ...MISSING, labels: JOB_LABELS }) : [why])]);
  return says(story, 7, failed(), {
    summary: "Job shop/etl has failed",
    command: "holdup status -o wide -n shop Job/etl",
    page_url: `${ADDRESS}/?namespace=shop&kind=Job&workload=etl&show=all`,
    runbook_url: `${ADDRESS}/runbook#holdupworkloadfailed`,
    description,
  });
});

test("HoldupSharedCulprit explains by a workload that nothing else blocks", () => {
  const spells: Record<string, Spell> = {
    a: { behindCulprit: 1, explanation: { summary: "It crashes." }, oldReady: 0 },
    b: { from: 0, oldReady: 2 },
    c: {},
  };
  const story: Story = (minute) =>
    daemon(
      Object.entries(spells).flatMap(([name, own]) =>
        spell(minute, { ...MISSING, labels: workloadLabels(name), culprit: "secret shop/db", ...own }),
      ),
    );
  const labels: Labels = { alertname: "HoldupSharedCulprit", severity: "critical", namespace: "shop" };
  return says(
    story,
    7,
    { ...labels, culprit_kind: "secret", culprit: "shop/db" },
    {
      summary: "secret shop/db is holding up 3 workloads",
      description: [
        "Stuck behind it: shop/a shop/b shop/c",
        "shop/b: Container app needs Secret db.",
        "Create db.",
        "Blocked for up to 7m. Old pods still serve in 1 of them. No old pod serves in 1 of them.",
      ].join("\n"),
      page_url: `${ADDRESS}/?culprit=secret%2Fshop%2Fdb`,
      runbook_url: `${ADDRESS}/runbook#holdupsharedculprit`,
    },
  );
});
