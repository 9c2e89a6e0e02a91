// Finding things on the page: by culprit, by name and by filter.
import { expect, test } from "vitest";
import { merge } from "../support/merge.js";
import { type ApiObject, pullFails, ready, unschedulable } from "../support/objects.js";
import {
  ago,
  click,
  headline,
  members,
  names,
  needsSecret,
  PHONE,
  search,
  statefulSet,
  useBrowser,
  useDaemon,
} from "./page-support.js";

const well = (pod: ApiObject) => ready(pod, ago(29), ago(30));
const noRoom = (pod: ApiObject, what = "cpu") =>
  unschedulable(pod, ago(30), `0/3 nodes are available: 3 Insufficient ${what}.`);
const refused = (pod: ApiObject) =>
  merge(pod, {
    spec: { nodeName: "node-1" },
    status: { phase: "Failed", reason: "OutOfcpu", message: "Pod was rejected: Node didn't have enough resource: cpu" },
  });

const open = useBrowser();
const live = useDaemon((api) => {
  const objects = [
    statefulSet("db", 3, well, { namespace: "data" }),
    statefulSet("image-secret", 3, (pod) => pullFails(pod, undefined, ago(30))),
    statefulSet("mixed", 12, (pod, n) => (n < 6 ? needsSecret(pod, "login") : noRoom(pod))),
    statefulSet("twin", 2, (pod) => needsSecret(pod, "login"), { namespace: "lab" }),
    statefulSet("hungry", 1, (pod) => noRoom(pod, "memory")),
    statefulSet("turned-away", 1, refused),
    ...[1, 2, 3, 4, 5, 6, 7, 8].map((n) =>
      statefulSet(`app${n}`, 2, (pod) => needsSecret(pod, `key${n}`), { namespace: "many" }),
    ),
  ];
  objects.flat().forEach(api.put);
  return [];
});

test("a culprit's card leads to exactly what it blocks, and those past eight can be reached", async () => {
  const { page, problems } = await open(live.url);
  expect(await page.locator("#culprits li").count()).toBe(8);
  await click(page, /secret in shop login 6 members of 1 workload/i);
  expect([await names(page), await members(page)]).toEqual([["mixed"], ["mixed-0", "mixed-1", "mixed-2"]]);
  expect(await page.locator(".headline").innerText()).toMatch(/^1 workload is stuck.*secret\/shop\/login/s);
  await click(page, "3 more members");
  expect(await members(page)).toHaveLength(6);

  await page.goto(live.url);
  await click(page, "and 3 more");
  expect(await page.locator(".culprits li").count()).toBe(11);
  await click(page, /registry\.example\.com\/app:1/);
  expect(await names(page)).toEqual(["image-secret"]);
  expect(problems).toEqual([]);
});

test("one box finds any part of a name, healthy or not, and suggests the nearest", async () => {
  const { page, problems } = await open(`${live.url}?namespace=lab&show=stuck`);
  await search(page, "db-0");
  expect([await headline(page), await names(page), await members(page)]).toEqual([
    "1 workload matches",
    ["db"],
    ["db-0"],
  ]);
  for (const text of ["image-sec", "Image-Secret"]) {
    await search(page, text);
    expect(await names(page)).toEqual(["image-secret"]);
  }
  await search(page, "imgae-sec");
  expect(await headline(page)).toBe("No workload matches");
  await click(page, "image-secret");
  expect(await members(page)).toHaveLength(3);
  expect(problems).toEqual([]);
});

test("without JavaScript, a chip's cause goes with its blocker, and more members keep the filter", async () => {
  const { page } = await open(`${live.url}?namespace=shop`, { javaScriptEnabled: false });
  await click(page, /Unschedulable\/InsufficientCPU/);
  await click(page, "Filter", "button");
  expect([await headline(page), await names(page)]).toEqual(["1 workload is stuck", ["mixed"]]);
  await click(page, "3 more members");
  expect((await members(page)).sort()).toEqual([10, 11, 6, 7, 8, 9].map((n) => `mixed-${n}`));

  await page.goBack();
  const filter = async (blocker: string) => {
    await page.getByLabel("Blocker").selectOption(blocker);
    await click(page, "Filter", "button");
    return (await names(page)).sort();
  };
  expect(await filter("Unschedulable")).toEqual(["hungry", "mixed"]);
  expect(await filter("NodeRejected")).toEqual(["turned-away"]);
  expect(await members(page)).toEqual(["turned-away-0"]);
});

test("on a phone the result of a filter is on the first screen, and nothing is wider than it", async () => {
  const { page } = await open(live.url, PHONE);
  for (const query of [
    "namespace=shop",
    "blocker=ConfigError",
    "q=db-0",
    "culprit=secret/lab/login",
    "view=incidents",
  ]) {
    await page.goto(`${live.url}?${query}`);
    const { y, height } = (await page.locator("h3").first().boundingBox())!;
    expect(y + height, query).toBeLessThan(PHONE.viewport.height - 60);
    expect(await page.evaluate("document.documentElement.scrollWidth"), query).toBe(375);
  }
});

test("a parameter that a mail client added is ignored, and a likely typo gets a note", async () => {
  const { page, status } = await open(`${live.url}?namespace=lab&utm_source=mail&blokcer=CrashLoop`);
  expect([status, await names(page)]).toEqual([200, ["twin"]]);
  expect(await page.locator("#notices").innerText()).toBe(
    'There is no parameter "blokcer", so it was ignored. Did you mean blocker?',
  );
});
