// deploy/slack.tmpl under amtool. deploy.test.ts has it in a real Alertmanager.
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../../deploy/src/generated.js";
import { run } from "../../support/lab.js";
import type { Labels } from "../support/promtool.js";

const PARTS = ["title", "link", "fallback", "color", "text"] as const;

function alert(alertname: string, annotations: Labels, labels: Labels = {}, status = "firing") {
  const all = { alertname, severity: "warning", namespace: "shop", workload: "web", ...labels };
  return { status, labels: all, annotations, fingerprint: JSON.stringify(all) };
}

async function slack(...alerts: ReturnType<typeof alert>[]) {
  const status = alerts.some((each) => each.status === "firing") ? "firing" : "resolved";
  const text = PARTS.map((part) => `{{ template "holdup.slack.${part}" . }}`).join("\f");
  const flags = [`--template.glob=${join(ROOT, "deploy/slack.tmpl")}`, `--template.text=${text}`];
  const output = await run(
    "sh",
    ["-c", 'cat | amtool template render --template.data=/dev/stdin "$@"', "sh", ...flags],
    JSON.stringify({ status, alerts }),
  );
  return Object.fromEntries(output.split("\f").map((value, index) => [PARTS[index], value]));
}

const STUCK = {
  summary: "web is stuck",
  description: "It needs Secret db.\nCreate it.\nBlocked for 6m.",
  command: "holdup status web",
  page_url: "https://h/?namespace=shop&workload=web",
  runbook_url: "https://h/runbook#stuck",
};
const PAGE = "<https://h/?namespace=shop&amp;workload=web|Open in holdup>";
const TEXT = `${STUCK.description}\nRun: holdup status web\n${PAGE} · <https://h/runbook#stuck|Runbook>`;
const stuck = (labels: Labels = {}, status = "firing") => alert("HoldupWorkloadStuck", STUCK, labels, status);

test("a stuck workload", async () => {
  expect(await slack(stuck({ severity: "critical", cluster: "east" }))).toEqual({
    title: "[east] web is stuck",
    link: STUCK.page_url,
    fallback: "[east] web is stuck. It needs Secret db.",
    color: "danger",
    text: TEXT,
  });
});

test("its end", async () => {
  expect(await slack(stuck({}, "resolved"))).toMatchObject({
    title: "Ended: web is stuck",
    color: "good",
    text: `It said: It needs Secret db.\n${PAGE}`,
  });
});

test.each([
  [
    "its refused pods",
    alert("HoldupReplicaFailure", { summary: "web cannot create its pods", description: "Refused." }),
  ],
  ["the end of its other severity", stuck({ severity: "critical" }, "resolved")],
])("it is told once, without %s", async (_, other) => {
  expect(await slack(other, stuck())).toMatchObject({ title: "web is stuck", color: "warning", text: TEXT });
});

test("a failure leads, and being stuck follows only if that says something else", async () => {
  const failed = (description: string) => alert("HoldupWorkloadFailed", { summary: "web has failed", description });
  const same = "It needs Secret db.\nFailed.";
  expect(await slack(stuck(), failed(same))).toMatchObject({ title: "web has failed", text: same });
  expect((await slack(stuck(), failed("Failed."))).text).toBe(`Failed.\n\nweb is stuck\n${TEXT}`);
});

test("a group of many workloads shows ten, those that have ended among them", async () => {
  const many = Array.from({ length: 30 }, (_, index) =>
    stuck({ workload: `w${index}` }, index ? "firing" : "resolved"),
  );
  const blocks = (await slack(...many)).text.split("\n\n");
  expect(blocks).toHaveLength(11);
  expect([blocks[1], blocks[10]]).toEqual([expect.stringMatching(/^Ended: /), "There are more."]);
});

test("without an external URL there is no link", async () => {
  const blind = alert("HoldupBlind", { summary: "blind", description: "Down.", hint: "Look.", runbook_url: "" });
  expect(await slack(blind)).toMatchObject({ link: "", text: "Down.\nLook." });
});

test("text from the cluster stays text", async () => {
  const odd = "<!channel> <@U1> @here &lt; `x` [a](b) https://evil.example";
  const { title, fallback, text } = await slack(
    alert("HoldupWorkloadStuck", { summary: `${odd}\nx`, description: odd, hint: odd, command: odd }),
  );
  const plain =
    "&lt;!channel&gt; &lt;@U1&gt; @\u200bhere &amp;lt; \u02cbx\u02cb [a]\u200b(b) https:\u200b//evil.example";
  expect([title, fallback, text]).toEqual([`${plain} x`, `${plain} x. ${plain}`, `${plain}\n${plain}\nRun: ${plain}`]);
});
