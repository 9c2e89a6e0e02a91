// The page before the cluster has been seen, and when it goes away.
import { expect, test, vi } from "vitest";
import {
  headline,
  names,
  needsSecret,
  PHONE,
  refreshUntil,
  statefulSet,
  useBrowser,
  useDaemon,
} from "./page-support.js";

const open = useBrowser();
const live = useDaemon(
  (api) => {
    statefulSet("web", 12, (pod) => needsSecret(pod, "login")).forEach(api.put);
    api.freeze();
    return [];
  },
  { ready: false },
);

test("before the first picture it says what it waits for, and then shows it, with JavaScript or without", async () => {
  const plain = await open(live.url, { javaScriptEnabled: false });
  const { page, status } = await open(`${live.url}?namespace=shop`);
  expect([status, await headline(page)]).toEqual([503, "holdup is not ready yet"]);
  expect(await page.locator("#refusal").innerText()).toContain("The first list of the cluster is still being read.");
  expect(await page.evaluate("getComputedStyle(document.body).margin")).toBe("0px");
  expect((await fetch(`${live.url}members`)).headers.get("content-type")).toContain("problem+json");

  live.api.thaw();
  await refreshUntil(page, async () => expect(await names(page)).toEqual(["web"]));
  expect(page.url()).toBe(`${live.url}?namespace=shop`);
  await vi.waitFor(async () => expect(await names(plain.page)).toEqual(["web"]), 30_000);
});

test("the warning that the cluster is out of sight stays in view when scrolled, and moves nothing", async () => {
  const { page } = await open(`${live.url}?namespace=shop&workload=web`, PHONE);
  const member = page.locator(".member").nth(8);
  await member.evaluate((element) => element.scrollIntoView());
  const before = (await member.boundingBox())!.y;
  const warning = page.getByRole("alert").filter({ hasText: "lost sight" });

  await live.api.stop();
  await refreshUntil(page, async () => expect(await warning.count()).toBe(1));
  expect((await warning.boundingBox())!.y).toBe(0);
  expect(Math.abs((await member.boundingBox())!.y - before)).toBeLessThan(2);
  expect(await headline(page)).toBe("web was stuck");

  await live.api.resume();
  await refreshUntil(page, async () => expect(await warning.count()).toBe(0));
});
