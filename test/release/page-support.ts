// What the page's browser tests share: Chromium, and the built daemon on a scripted cluster.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, onTestFinished, vi } from "vitest";
import { ApiServer } from "../support/api-server.js";
import { startDaemon } from "../support/daemon.js";
import { type ApiObject, type Common, controller, newPod, T0, waiting } from "../support/objects.js";

/** What is left of an iPhone SE's screen inside its browser. */
export const PHONE = { viewport: { width: 375, height: 553 } };

const FLAGS = ["gpu", "quic", "background-networking", "component-update", "sync"].map((name) => `--disable-${name}`);

function launchChromium(): Promise<Browser> {
  const executablePath = ["chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) => process.env.PATH!.split(delimiter).map((folder) => join(folder, name)))
    .find((path) => existsSync(path));
  if (!executablePath) throw new Error("These tests need chromium on PATH.");
  return chromium.launch({ executablePath, args: FLAGS });
}

/**
 * Starts Chromium for one file of tests, and gives the function that opens a page in it. Its `problems` gather script
 * errors, failed requests and violations of the content security policy.
 */
export function useBrowser() {
  let browser: Promise<Browser>;
  beforeAll(() => void (browser = launchChromium()));
  afterAll(async () => (await browser).close());
  const tabs = new Map<string, { page: Page; problems: string[] }>();

  async function newTab(options: BrowserContextOptions) {
    const page = await (await browser).newPage(options);
    const problems: string[] = [];
    page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
    page.on("pageerror", (error) => problems.push(error.message));
    if (options.javaScriptEnabled !== false) await page.clock.install();
    return { page, problems };
  }

  return async (url: string, { viewport, colorScheme = "light", ...options }: BrowserContextOptions = {}) => {
    // A new tab costs more than most tests, so those with the same options take turns in one.
    const key = JSON.stringify(options);
    const { page, problems } = tabs.get(key) ?? (await newTab(options));
    tabs.set(key, { page, problems });
    onTestFinished(async () => void (await page.goto("about:blank")));
    await page.setViewportSize(viewport ?? { width: 1280, height: 720 });
    await page.emulateMedia({ colorScheme });
    problems.length = 0;
    return { page, problems, status: (await page.goto(url))!.status() };
  };
}

/** Runs `holdup serve` for one file of tests. `prepare` fills the cluster first, and gives any further flags. */
export function useDaemon(prepare: (api: ApiServer) => string[] | Promise<string[]>, { ready = true } = {}) {
  const live = {} as { api: ApiServer; url: string };
  beforeAll(async () => {
    const api = await ApiServer.start();
    const daemon = await startDaemon(["serve", "--kubeconfig", api.kubeconfig, ...(await prepare(api))], { ready });
    Object.assign(live, { api, url: `${daemon.url}/` });
    return async () => {
      await daemon.stop();
      await api.close();
    };
  });
  return live;
}

export const names = (page: Page) => page.locator("article:not(.incident) h3").allInnerTexts();
export const members = (page: Page) => page.locator("h4").allInnerTexts();
export const headline = (page: Page) => page.locator("h1").innerText();

/** Clicks, or presses Enter in a field, and waits for the page that it leads to. */
export async function follow(page: Page, action: () => Promise<void>) {
  await Promise.all([page.waitForEvent("load"), action()]);
}
export const click = (page: Page, name: string | RegExp, role: "link" | "button" = "link") =>
  follow(page, () => page.getByRole(role, { name, exact: true }).first().click());
export async function search(page: Page, text: string) {
  await page.getByRole("searchbox").fill(text);
  await follow(page, () => page.keyboard.press("Enter"));
}

/** Lets refreshes happen until `check` holds. */
export const refreshUntil = (page: Page, check: () => Promise<void>) =>
  vi.waitFor(
    async () => {
      await page.clock.runFor(10_000);
      await check();
    },
    { timeout: 60_000, interval: 100 },
  );

const NOW = Math.floor(Date.now() / 1000) - T0;
/** A time before the tests began, counted as test/support/objects.ts does. */
export const ago = (minutes: number) => NOW - minutes * 60;

/** A StatefulSet and its pods, which `stateOf` puts into their states. */
export function statefulSet(
  name: string,
  replicas: number,
  stateOf: (pod: ApiObject, ordinal: number) => ApiObject,
  common: Common = {},
) {
  const { born = ago(30), labels } = common;
  const ownerWith = (status: object) => controller("StatefulSet", name, { replicas }, status, { ...common, born });
  const pods = Array.from({ length: replicas }, (_, ordinal) =>
    stateOf(newPod(`${name}-${ordinal}`, { owner: ownerWith({}), born, labels }), ordinal),
  );
  const readyReplicas = pods.filter(({ status }) => (status as { phase: string }).phase === "Running").length;
  return [ownerWith({ replicas, updatedReplicas: replicas, readyReplicas, availableReplicas: readyReplicas }), ...pods];
}

export const needsSecret = (pod: ApiObject, secret: string, since = ago(30)) =>
  waiting(pod, "CreateContainerConfigError", `secret "${secret}" not found`, since);
