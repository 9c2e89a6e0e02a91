// The page with `--auth kubernetes`, and the pages that refuse.
import { expect, test } from "vitest";
import { click, headline, names, needsSecret, search, statefulSet, useBrowser, useDaemon } from "./page-support.js";

const open = useBrowser();
/** A token is its user's name, and that of the one namespace which it may see. */
const live = useDaemon((api) => {
  const specOf = ({ body }: { body: string }) => JSON.parse(body).spec;
  api.routes.set("POST /apis/authentication.k8s.io/v1/tokenreviews", (request) => ({
    status: { authenticated: true, user: { username: specOf(request).token } },
  }));
  api.routes.set("POST /apis/authorization.k8s.io/v1/subjectaccessreviews", (request) => ({
    status: { allowed: specOf(request).user === specOf(request).resourceAttributes.namespace },
  }));
  statefulSet("web", 2, (pod) => needsSecret(pod, "login")).forEach(api.put);
  statefulSet("payroll", 2, (pod) => needsSecret(pod, "salaries"), { namespace: "staff" }).forEach(api.put);
  return ["--auth", "kubernetes"];
});
const as = (token: string) => ({ extraHTTPHeaders: { Authorization: `Bearer ${token}` } });

test("a reader finds nothing of another namespace: by search, suggestion, culprit or incident", async () => {
  const { page, problems } = await open(live.url, as("shop"));
  expect(await names(page)).toEqual(["web"]);
  await search(page, "payrol1");
  expect(await page.content()).not.toContain("payroll");
  for (const query of ["q=pay", "culprit=secret/salaries", "view=culprits", "view=incidents"]) {
    await page.goto(`${live.url}?${query}`);
    expect(await page.content(), query).not.toMatch(/payroll|staff/);
  }
  expect(await page.locator(".incident h3").allInnerTexts()).toEqual(["web"]);
  expect(problems).toEqual([]);

  const owner = await open(`${live.url}?q=payrol1`, as("staff"));
  await click(owner.page, "payroll");
  expect(await names(owner.page)).toEqual(["payroll"]);
});

test("a refusal is a page in the page's own style, whose link leads back", async () => {
  const nobody = await open(live.url);
  expect([nobody.status, await headline(nobody.page)]).toEqual([401, "This page needs a token"]);
  expect(await nobody.page.evaluate("getComputedStyle(document.body).margin")).toBe("0px");

  const { page, status } = await open(`${live.url}?namespace=staff&member=payroll-0`, as("shop"));
  expect([status, await headline(page)]).toEqual([403, "You may not see this"]);
  const astray = await page.goto(`${live.url}pods/shop/web-0`);
  expect([astray!.status(), await headline(page)]).toEqual([404, "There is no such page"]);
  await click(page, "Show everything that needs attention");
  expect(await names(page)).toEqual(["web"]);
});
