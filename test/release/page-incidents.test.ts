// The morning after: the page of a daemon whose state file remembers last night.
import { join } from "node:path";
import { expect, test } from "vitest";
import { StateSaver } from "../../src/sinks/state/saver.js";
import { type ApiObject, newPod, ready, unschedulable, waiting } from "../support/objects.js";
import { rig } from "../support/rig.js";
import { ago, click, headline, needsSecret, refreshUntil, statefulSet, useBrowser, useDaemon } from "./page-support.js";

const HOUR = 60;
const team = (name: string, born: number) => ({ labels: { team: name }, born });
const web = (stateOf: (pod: ApiObject) => ApiObject) => statefulSet("web", 2, stateOf, team("sales", ago(10 * HOUR)));
const mended = web((pod) => ready(pod, ago(9 * HOUR), ago(10 * HOUR)));
const trial = statefulSet("trial", 1, (pod) => unschedulable(pod, ago(8 * HOUR)), team("research", ago(8 * HOUR)));
const blip = unschedulable(newPod("blip", { born: ago(7 * HOUR) }), ago(7 * HOUR));
/** Its first pods took 20 s to start, and the last has been starting for ten minutes. */
const [cache] = statefulSet("cache", 3, (pod) => pod);
const cachePod = (ordinal: number, born: number) => newPod(`cache-${ordinal}`, { owner: cache, born });
const usual = [0, 1].map((ordinal) => ready(cachePod(ordinal, ago(20)), ago(20) + 20, ago(20)));
const slow = waiting(cachePod(2, ago(10)), undefined, undefined, ago(10));

const open = useBrowser();
const live = useDaemon(async (api) => {
  const night = rig(
    web((pod) => needsSecret(pod, "login", ago(10 * HOUR))),
    { start: ago(10 * HOUR), labels: ["team"] },
  );
  night.at(ago(9 * HOUR)).put(...mended);
  night.at(ago(8 * HOUR)).put(...trial);
  night.at(ago(7.5 * HOUR)).delete(...trial);
  night.at(ago(7 * HOUR)).put(blip);
  night.at(ago(7 * HOUR - 1)).delete(blip);
  night.at(ago(2 * HOUR));
  const file = join(api.folder, "state.jsonl");
  await new StateSaver(file, api.url, expect.unreachable).save(night.pipeline);
  [...mended, cache!, ...usual, slow].forEach(api.put);
  return ["--state-file", file, "--label", "team", "--slow-after", "1h", "--stuck-after", "2h"];
});

test("it lists what was stuck and what ended it, adds up the lost time, and says what it may have missed", async () => {
  const { page, problems } = await open(live.url);
  await click(page, "Incidents");
  const incidents = async () => (await page.locator(".incident :is(h3, .badge)").allInnerTexts()).join(", ");
  expect(await headline(page)).toBe("2 stuck incidents in the last 7 days");
  expect(await incidents()).toBe("trial, Deleted after 30m, web, Recovered after 1h");
  const shares = async (name: string) =>
    (await page.getByRole("table", { name }).locator("tbody tr").allInnerTexts()).map((row) =>
      row.split(/\s+/).join(" "),
    );
  expect(await shares("By cause")).toEqual(["ConfigError/SecretMissing 2h 1", "Unschedulable/InsufficientCPU 30m 1"]);
  expect(await shares("By team")).toEqual(["sales 2h 1", "research 30m 1"]);
  expect(await page.locator("#coverage").innerText()).toMatch(
    /history begins at .*may have missed what happened from/s,
  );

  await click(page, "1 other did not become stuck");
  expect(await incidents()).toMatch(/^blip, Deleted after 1m, trial/);
  await click(page, "ConfigError/SecretMissing");
  expect(await incidents()).toBe("web, Recovered after 1h");
  await page.getByLabel("Last").selectOption("1h");
  await click(page, "Filter", "button");
  expect(await headline(page)).toBe("No incident is on record in the last hour");
  expect(problems).toEqual([]);
});

test.each([
  ["namespace=shop&kind=StatefulSet.apps&workload=web&show=all", "web is ready", "needs Secret login"],
  ["namespace=shop&kind=StatefulSet&workload=trial&show=all", "trial is not there now", "Deleted after 30m"],
  ["culprit=secret/shop/login", "secret/shop/login holds up nothing now", "Recovered after 1h"],
])("last night's link to ?%s leads to its incident", async (query, title, incident) => {
  const { page, status } = await open(`${live.url}?${query}`);
  expect([status, await headline(page)]).toEqual([200, title]);
  expect(await page.locator(".incident").allInnerTexts()).toEqual([expect.stringContaining(incident)]);
});

test("a workload's view says in which step it is slower than usual, and gains an incident as one begins", async () => {
  const { page } = await open(`${live.url}?namespace=shop&workload=cache`);
  expect(await page.locator("#startup .summary").innerText()).toBe("cache-2 is slower than usual in Creating.");
  expect(await page.locator("#recent").innerText()).toContain("None is on record.");
  live.api.put(needsSecret(slow, "token", ago(0)));
  await refreshUntil(page, async () =>
    expect(await page.locator("#recent").innerText()).toMatch(/Ongoing for.*needs Secret token/s),
  );
});
