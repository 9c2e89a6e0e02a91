// What every view of the page promises: its policy, the keyboard, refreshing in place, and both colour schemes.
import type { Page } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { rawPod, scene } from "../render/scene.js";
import { servePage } from "../render/serve-page.js";
import { eventually, startDaemon } from "../support/daemon.js";
import { because, plant } from "../support/plant.js";
import { names, refreshUntil, useBrowser } from "./page-support.js";

const open = useBrowser();
const focused = (page: Page) => page.locator(":focus").innerText();

test("the demo says that it is one, shows stuck members with bars, and fits a phone", async () => {
  const demo = await startDaemon(["demo"]);
  onTestFinished(async () => void (await demo.stop()));
  const { page, problems } = await open(demo.url, { viewport: { width: 340, height: 700 } });
  expect(await page.locator("#notices").innerText()).toMatch(/demo/i);
  expect(await page.locator("h1").innerText()).toMatch(/^\d+ workloads are stuck$/);
  expect(await page.locator("#culprits li").count()).toBeGreaterThan(0);
  expect((await page.locator(".bar rect").first().boundingBox())!.width).toBeGreaterThan(1);
  await page.evaluate(`document.querySelectorAll("details").forEach((details) => (details.open = true))`);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(340);
  expect(problems).toEqual([]);
});

test("markup in names, messages and the address stays text, also through a refresh", async () => {
  const markup = `"'><img src=x onerror=alert(1)><script>alert(1)</script>`;
  const cluster = scene([rawPod(markup, { namespace: markup, message: markup })]);
  const { url } = await servePage(cluster, markup);
  const { page, problems } = await open(`${url}?namespace=${encodeURIComponent(markup)}`);
  cluster.put(rawPod(`2${markup}`, { namespace: markup, minutes: 6 }));
  await refreshUntil(page, async () => expect(await names(page)).toEqual([markup, `2${markup}`]));
  expect(await page.locator("samp").first().textContent()).toBe(markup);
  expect(await page.getByLabel("Namespace", { exact: true }).inputValue()).toBe(markup);
  expect(await page.locator("main img, body script").count()).toBe(0);
  await page.locator("h3 a").first().click();
  await eventually(async () => expect(await names(page)).toEqual([markup]));
  expect(problems).toEqual([]);
});

test("the policy would stop a script that did get in", async () => {
  const { page, problems } = await open((await servePage(scene([]))).url);
  await page.evaluate(
    `document.body.append(Object.assign(document.createElement("script"), { text: "document.title = 'ran'" }))`,
  );
  expect(await page.title()).toBe("holdup");
  await eventually(() => expect(problems).toEqual([expect.stringContaining("Content Security Policy")]));
});

test("the keyboard alone can copy a command, open the details and filter", async () => {
  const cluster = scene([rawPod("a"), rawPod("b", { namespace: "lab", minutes: 6 })]);
  const { url } = await servePage(cluster);
  const { page, problems } = await open(url, { permissions: ["clipboard-read", "clipboard-write"] });
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press("Tab", "Enter", "Tab");
  expect(await focused(page)).toBe("a");
  await press("Tab", "Tab", "Tab", "Tab", "Enter");
  const { command } = cluster.model.member("shop", "a")!.blocker!;
  await eventually(async () => expect(await page.evaluate("navigator.clipboard.readText()")).toBe(command));
  await press("Tab", "Enter");
  expect(await page.locator("details[open] samp").innerText()).toContain("Insufficient cpu");

  await page.goto(url);
  await press("Tab", "Tab", "Tab", "Tab", "Tab", "l", "a", "b", "Enter");
  await page.waitForURL(/\/behind\/proxy\/\?q=lab$/);
  expect(await names(page)).toEqual(["b"]);
  expect(problems).toEqual([]);
});

test("a fix that a phone folds is copied as one line, and its root cause is a link that filters", async () => {
  const command = `kubectl patch deployment/a -n shop -p '{"spec":{"template":{"spec":{"nodeSelector":{"disk":"ssd"}}}}}'`;
  plant({ a: { ...because("LabelMismatch", "No node has disk=sdd."), fix: { summary: "Ask for ssd.", command } } });
  const { url } = await servePage(scene([rawPod("a"), rawPod("b")]));
  const viewport = { width: 340, height: 700 };
  const { page, problems } = await open(url, { viewport, permissions: ["clipboard-read", "clipboard-write"] });
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(340);
  await page.getByLabel("Copy the fix for a").click();
  await eventually(async () => expect(await page.evaluate("navigator.clipboard.readText()")).toBe(command));
  await page.getByRole("link", { name: "LabelMismatch" }).click();
  await page.waitForURL(/reason=LabelMismatch/);
  expect(await names(page)).toEqual(["a"]);
  expect(problems).toEqual([]);
});

test("a refresh keeps the reader's place, focus, open details and half-typed filter, as cards come, go and move", async () => {
  const cluster = scene(Array.from({ length: 20 }, (_, n) => rawPod(`pod-${n}`, { minutes: 40 - n })));
  const { page, problems } = await open((await servePage(cluster)).url);
  await page.getByRole("searchbox").fill("half-ty");
  const summary = page.locator("article", { hasText: "pod-12" }).locator("summary");
  await summary.click();
  const before = (await summary.boundingBox())!.y;

  cluster.put(...[1, 2, 3].map((n) => rawPod(`worse-${n}`, { minutes: 50 })), rawPod("pod-11", { minutes: 0 }));
  await refreshUntil(page, async () => expect((await names(page))[0]).toBe("worse-1"));
  expect(Math.abs((await summary.boundingBox())!.y - before)).toBeLessThan(2);
  expect(await summary.and(page.locator("details[open] > :focus")).count()).toBe(1);
  expect(await page.locator("details[open]").count()).toBe(1);
  expect(await page.getByRole("searchbox").inputValue()).toBe("half-ty");

  const refreshed = await page.locator("#results").textContent();
  await page.reload();
  expect(refreshed).toBe(await page.locator("#results").textContent());
  expect(problems).toEqual([]);
});

test("it says when the cluster is out of sight, and when holdup is, until it is back", async () => {
  const cluster = scene([rawPod("a")]);
  const { url, state } = await servePage(cluster);
  const { page } = await open(url);
  const alerts = async () => (await page.getByRole("alert").allInnerTexts()).join("\n");
  expect(await alerts()).toBe("");
  state.down = true;
  await refreshUntil(page, async () =>
    expect(await alerts()).toMatch(/^Stale: cannot reach holdup .*HTTP 502.* 01:00:00 UTC/),
  );
  expect(await names(page)).toEqual(["a"]);
  state.down = false;
  cluster.lose("pods");
  cluster.lose("nodes");
  await refreshUntil(page, async () =>
    expect(await alerts()).toMatch(/^Stale: holdup has lost sight.*\nCannot read nodes/),
  );
  expect(await page.title()).toBe("Stale · 1 stuck · holdup");
});

test("Pause holds the page still, and Resume catches up", async () => {
  const cluster = scene([rawPod("a")]);
  const { page } = await open((await servePage(cluster)).url);
  await page.getByRole("button", { name: "Pause" }).click();
  await page.evaluate(
    "window.fetches = 0; const real = fetch; window.fetch = (...args) => (fetches++, real(...args)); 0",
  );
  cluster.put(rawPod("b"));
  await page.clock.runFor(60_000);
  expect(await page.evaluate("fetches")).toBe(0);
  await page.getByRole("button", { name: "Resume" }).click();
  await eventually(async () => expect(await names(page)).toEqual(["a", "b"]));
});

test("it follows the dark setting, and without scripts lacks only the buttons that need them", async () => {
  const { url } = await servePage(scene([rawPod("a")]));
  const background = async (colorScheme: "light" | "dark") =>
    (await open(url, { colorScheme })).page.evaluate("getComputedStyle(document.body).backgroundColor");
  expect([await background("light"), await background("dark")]).toEqual(["rgb(245, 246, 248)", "rgb(15, 18, 24)"]);
  const { page } = await open(url, { javaScriptEnabled: false });
  expect(await page.getByRole("button").allInnerTexts()).toEqual(["Search", "Filter"]);
  expect(await page.locator(".legend").innerText()).toMatch(/Scheduling ~?10m/);
});
