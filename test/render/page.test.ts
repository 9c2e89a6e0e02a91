import fc from "fast-check";
import { expect, test } from "vitest";
import { stateBar } from "../../src/render/page/bar.js";
import { html } from "../../src/render/page/html.js";
import { memberItem } from "../../src/render/page/member.js";
import { OPEN_ACCESS } from "../../src/serve/access.js";
import { tooBusy } from "../../src/serve/problem.js";
import { serve } from "../serve/support.js";
import { controller, newPod, ready, unschedulable, waiting } from "../support/objects.js";
import { because, plant } from "../support/plant.js";
import { rig } from "../support/rig.js";
import { member } from "./answers.js";
import { rawPod, scene } from "./scene.js";
import { servePage } from "./serve-page.js";

const headings = (page: string, level = 3) =>
  [...page.matchAll(new RegExp(`<h${level}>(.*?)</h${level}>`, "gs"))].map(([, inner]) =>
    inner!.replace(/<[^>]*>/g, "").trim(),
  );
const link = (page: string, label: string) =>
  new RegExp(`href="([^"]*)"\\s*>${label}`).exec(page)?.[1]?.replaceAll("&#38;", "&");

async function reader(objects: object[]) {
  const { url } = await servePage(scene(objects));
  return async (address = "") => (await fetch(new URL(address, url))).text();
}

test("fuzz: no value can add a tag or end an attribute", () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(..."<>\"'&a =/\u202e") }), (text) => {
      expect(String(html`<a title="${text}">${[text]}</a>`)).toMatch(/^<a title="[^<>"'\u202e]*">[^<>"'\u202e]*<\/a>$/);
    }),
  );
});

test("the bar's parts are in proportion, fill it, and end with the present state", () => {
  const bar = String(
    stateBar(member({ state: "Starting", secondsInState: { Ready: 30, Starting: 60, Scheduling: 10 } })),
  );
  const parts = [...bar.matchAll(/<rect\s+class="is-(\w+)"\s+x="(.*?)%"\s+width="(.*?)%"/g)].map((part) =>
    part.slice(1).join(" "),
  );
  expect(parts).toEqual(["Scheduling 0.00 11.75", "Ready 11.75 30.25", "Starting 42.00 58.00"]);
  expect(String(stateBar(member({ secondsInState: {} })))).toContain('width="100.00%"');
});

test("only an http link becomes a link", () => {
  const item = (link: string) => String(memberItem({ ...member({ link }), timeline: [] }));
  expect(item("https://ci.test/1")).toContain('href="https://ci.test/1"');
  expect(item("javascript:alert(1)")).not.toContain("javascript:");
});

test("workloads come worst first, and filters in the URL narrow them", async () => {
  const get = await reader([
    rawPod("fine", { minutes: 0 }),
    rawPod("new", { minutes: 1 }),
    rawPod("old", { minutes: 30 }),
    rawPod("other", { namespace: "lab" }),
  ]);
  expect(headings(await get(), 1)).toEqual(["2 workloads are stuck"]);
  expect(headings(await get())).toEqual(["old", "other", "new"]);
  expect(headings(await get("?namespace=&workload=&blocker=&show=all"))).toEqual(["old", "other", "new", "fine"]);
  expect(headings(await get("?namespace=shop&show=stuck"))).toEqual(["old"]);
  expect(headings(await get("?workload=old,new"))).toEqual(["old", "new"]);
  expect(await get("?blocker=CrashLoop")).toContain("No workload matches.");
});

test("a healthy cluster says so, and a misspelt namespace does not", async () => {
  const get = await reader([rawPod("fine", { minutes: 0 })]);
  expect(headings(await get("?namespace=shpo"), 1)).toEqual(["No workloads found"]);
  const page = await get();
  expect(headings(page, 1)).toEqual(["Nothing is blocked"]);
  expect(page).toContain("No workload needs attention.");
});

test("a large cluster gives pages of a bounded size, which lead to every workload and to more members", async () => {
  const pods = (owner: string, count: number, minutes: number) =>
    Array.from({ length: count }, (_, ordinal) => rawPod(`${owner}-${ordinal}`, { owner, minutes }));
  const get = await reader([
    ...pods("big", 400, 20),
    ...Array.from({ length: 70 }, (_, n) => pods(`app${n}`, 5, 10)).flat(),
  ]);
  const first = await get();
  expect([headings(first).length, headings(first, 4).length]).toEqual([50, 150]);
  const second = await get(link(first, "Next page"));
  expect(new Set([...headings(first), ...headings(second)]).size).toBe(71);
  expect(second).not.toContain("Next page");
  const big = await get(link(first, "397 more members"));
  expect([headings(big, 1), headings(big, 4).length]).toEqual([["big is stuck"], 100]);
});

test.each([
  ["?blocker=CrashLoop", "No workload matches", "0 workloads with CrashLoop."],
  ["?blocker=Unschedulable&namespace=lab", "1 workload is stuck", "1 workload with Unschedulable in lab."],
  ["?stuck=false", "1 workload is blocked", "2 workloads (not stuck)."],
  ["?q=FIN", "1 workload matches", "1 workload matching “FIN”."],
  ["?show=stuck&q=new", "1 workload is blocked", "1 workload matching “new”."],
  ["?namespace=shop&workload=fine", "fine is ready", "Pod in shop."],
  [
    "?namespace=shop&workload=fine&blocker=CrashLoop",
    "No workload matches",
    "0 workloads named fine with CrashLoop in shop.",
  ],
  ["?namespace=shop&member=old", "old is stuck", "For 30m, in shop."],
])("the headline of %s follows the filters", async (query, headline, detail) => {
  const get = await reader([
    rawPod("fine", { minutes: 0 }),
    rawPod("new", { minutes: 1 }),
    rawPod("old", { minutes: 30 }),
    rawPod("other", { namespace: "lab" }),
  ]);
  const page = await get(query);
  expect([headings(page, 1), /<\/h1>\s*<p[^>]*>(.*?)<\/p>/s.exec(page)?.[1]]).toEqual([[headline], detail]);
});

test.each([
  ["utm_source=mail&fbclid=1&ref=a&id=2&t=3&_=4", undefined],
  ["namepsace=shop", "Did you mean namespace?"],
  ["ns=shop", "Did you mean namespace?"],
  ["Q=web", "Did you mean q?"],
  ["node=node-1", "This view does not take node"],
  ["view=incidents&failed=true", "This view does not take failed"],
])("?%s is shown, with the note %s", async (query, note) => {
  const page = await (await reader([rawPod("a")]))(`?${query}`);
  expect(headings(page)).toEqual(["a"]);
  expect(/<p class="notice">(.*?)<\/p>/.exec(page)?.[1]).toEqual(note && expect.stringContaining(note));
});

test("a search that other filters defeat, or whose pod has gone, leads on", async () => {
  const gone = unschedulable(newPod("worker-x7"));
  const { text } = await serve(
    rig([gone, ready(newPod("web"))])
      .at(400)
      .delete(gone)
      .at(900),
  );
  expect(link(await text("/?q=web&blocker=CrashLoop"), "The search finds 1 workload")).toBe("./?q=web");
  expect(link(await text("/?q=x7"), "worker-x7")).toBe(
    "./?namespace=shop&kind=Pod&workload=worker-x7&member=worker-x7",
  );
  expect(await text("/?namespace=shop&member=worker-x7")).toMatch(
    /worker-x7 has gone.*stuck for 6m40s.*Insufficient cpu.*Deleted after/s,
  );
});

test("a member's address leads to its workload when nothing is left of it, and is a 404 when neither is known", async () => {
  const { url } = await servePage(scene([rawPod("db-0", { owner: "db" })]));
  const answer = async (query: string) => {
    const response = await fetch(`${url}?namespace=shop&${query}`);
    const page = await response.text();
    return [response.status, headings(page, 1)[0], headings(page)[0]];
  };
  expect(await answer("workload=db&member=db-9")).toEqual([200, "db-9 is not there", "db"]);
  expect(await answer("workload=x&member=x-9")).toEqual([404, "x-9 is not there", undefined]);
});

test("a departed member is shown without its fix, and a workload that is well again says what last held it up", async () => {
  plant({
    "db-0": { ...because("LabelMismatch", "No node has disk=sdd."), fix: { summary: "Go back.", command: null } },
  });
  const owner = controller("StatefulSet", "db", { replicas: 1 }, { readyReplicas: 1 });
  const first = unschedulable(newPod("db-0", { owner }));
  const world = rig([owner, first]).at(400);
  const { text } = await serve(world);
  expect(await text("/?namespace=shop&member=db-0")).toContain("Go back.");
  world
    .delete(first)
    .put(ready(newPod("db-0", { owner, uid: "second", born: 400 }), 400, 400))
    .at(4000);
  const page = await text("/?namespace=shop&member=db-0");
  expect(page).toMatch(/db-0 is Ready.*An earlier member of this name.*No node has disk=sdd/s);
  expect(page).not.toContain("Go back.");
  expect(await text("/?namespace=shop&workload=db")).toMatch(
    /Its last incident<\/a>\s+ended\s+1h\s+ago\s+\(recovered\)/,
  );
});

test("a culprit that is mended leads to its incidents, and to no namesake's", async () => {
  const pods = ["key", "key-2"].map((name) =>
    waiting(newPod(`uses-${name}`), "CreateContainerConfigError", `secret "${name}" not found`),
  );
  const { text } = await serve(
    rig(pods)
      .at(400)
      .delete(...pods),
  );
  expect(headings(await text("/?culprit=secret/shop/key"))).toEqual(["uses-key"]);
  expect(headings(await text("/?culprit=secret/lab/key"))).toEqual([]);
});

test("a namespace that has never been listed gets a page that waits, and no all-clear", async () => {
  const { get } = await serve(rig([], { namespaces: ["shop", "lab"], unlisted: ["lab"] }));
  const response = await get("/?namespace=lab");
  expect([response.status, response.headers.get("retry-after")]).toEqual([503, "2"]);
  expect(headings(await response.text(), 1)).toEqual(["holdup is not ready yet"]);
});

test("too many readers get a page that asks again, and the JSON routes a problem", async () => {
  const refuse = () => {
    throw tooBusy();
  };
  const { get } = await serve(rig(), { access: { ...OPEN_ACCESS, members: { prepare: refuse, confirm: refuse } } });
  const [page, json] = await Promise.all([get("/"), get("/members")]);
  expect([page.status, json.status, json.headers.get("content-type")]).toEqual([
    429,
    429,
    expect.stringContaining("json"),
  ]);
  expect(await page.text()).toMatch(/http-equiv="refresh".*holdup is busy/s);
});

test.each(["blocker=<b>", "show=<b>", "continue=<b>", "culprit=<b>", "member=<b>", "since=<b>&view=incidents"])(
  "a bad address (%s) gets a page that says why",
  async (query) => {
    const { url } = await servePage(scene([]));
    const response = await fetch(`${url}?${query}`);
    const page = await response.text();
    expect(response.status).toBe(400);
    expect(response.headers.get("content-security-policy")).toMatch(/^default-src 'none'/);
    expect(page).toContain(query.split("=")[0]);
    expect(page).not.toContain("<b>");
  },
);
