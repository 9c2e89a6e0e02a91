// The page while the cluster changes under it.
import { expect, test } from "vitest";
import { type ApiObject, ready } from "../support/objects.js";
import {
  ago,
  click,
  headline,
  members,
  names,
  needsSecret,
  refreshUntil,
  statefulSet,
  useBrowser,
  useDaemon,
} from "./page-support.js";

const stuck = (pod: ApiObject) => needsSecret(pod, "login");
const well = (pod: ApiObject) => ready(pod, ago(0), ago(30));
const big = statefulSet("big", 20, stuck, { namespace: "wide" });
const web = statefulSet("web", 2, stuck);

const open = useBrowser();
const live = useDaemon((api) => {
  [...big, ...web].forEach(api.put);
  return [];
});

test("an open member stays where it is when members above it recover, and when those below it go", async () => {
  const { page, problems } = await open(`${live.url}?namespace=wide&workload=big&show=all`);
  const order = await members(page);
  const podsOf = (all: string[]) => big.filter(({ metadata }) => all.includes(metadata.name));
  const summary = page.locator(".member").nth(12).locator("summary");
  await summary.click();
  // As when the reader has clicked elsewhere since.
  await summary.blur();
  const opened = page.locator("details[open]");
  const before = (await opened.boundingBox())!.y;

  podsOf(order.slice(0, 6)).map(well).forEach(live.api.put);
  await refreshUntil(page, async () => expect((await members(page))[0]).toBe(order[6]));
  expect(Math.abs((await opened.boundingBox())!.y - before)).toBeLessThan(2);

  live.api.remove(big[0]!);
  podsOf([...order.slice(0, 6), ...order.slice(13)]).forEach(live.api.remove);
  await refreshUntil(page, async () => expect(await members(page)).toEqual(order.slice(6, 13)));
  expect(Math.abs((await opened.boundingBox())!.y - before)).toBeLessThan(2);
  expect(problems).toEqual([]);
});

test("a member's address follows it, and says what held it up once it has gone", async () => {
  const { page, problems } = await open(`${live.url}?namespace=shop`);
  await click(page, "web-1");
  expect(page.url()).toBe(`${live.url}?namespace=shop&kind=StatefulSet&workload=web&member=web-1`);
  expect([await headline(page), await members(page)]).toEqual(["web-1 is stuck", ["web-1"]]);
  expect(await page.locator("details[open] samp").innerText()).toBe('secret "login" not found');

  live.api.put(statefulSet("web", 1, stuck)[0]!);
  live.api.remove(web[2]!);
  await refreshUntil(page, async () => expect(await headline(page)).toBe("web-1 has gone"));
  expect(await page.locator("#departed").innerText()).toContain("needs Secret login");
  expect(await names(page)).toEqual(["web"]);
  expect(problems).toEqual([]);
});
