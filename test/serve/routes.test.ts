import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { newPod, ready, time } from "../support/objects.js";
import { rig } from "../support/rig.js";
import { scene, serve } from "./support.js";

test.each([
  ["", "web-a web-b index db-0 late fine"],
  ["namespace=search", "index"],
  ["namespace=search,shop&stuck=false", "late fine"],
  ["namespace=nowhere", ""],
  ["workload=web", "web-a web-b fine"],
  ["namespace=shop&workload=web&workload=db", "web-a web-b db-0 fine"],
  ["kind=sts", "db-0"],
  ["kind=StatefulSet.apps", "db-0"],
  ["state=Missing,ready", "db-0 fine"],
  ["blocker=Unschedulable", "late"],
  ["cause=RegistryUnreachable&namespace=shop", "web-a web-b"],
  ["node=node-1&blocked=false", "fine"],
  ["stuck=true", "web-a web-b index db-0"],
  ["blocked=true&stuck=false", "late"],
  ["selector=app%3Dweb&attention=true", "web-a web-b"],
  ["target=rs/web", "web-a web-b fine"],
  ["culprit=registry/registry.example.com&namespace=shop", "web-a web-b"],
  ["culprit=Quota/shop/small&culprit=node/none", "db-0"],
  ["culprit=quota/small", "db-0"],
  ["culprit=quota/search/small", ""],
  ["q=B-A", "web-a"],
  ["departed=true&q=gon", "gone"],
  ["departed=true", "gone"],
  ["departed=true&blocker=CrashLoop", ""],
  ["namespace=&state=", "web-a web-b index db-0 late fine"],
])("/members?%s", async (query, expected) => {
  const { json, names } = await serve(scene());
  const found = await names(`/members?${query}`);
  expect(found.join(" ")).toBe(expected);
  expect((await json(`/members?${query}&limit=1`)).total).toBe(found.length);
});

test("pages bring each member once, although others come and go between them", async () => {
  const pods = ["a", "b", "c", "d", "e"].map((name) => ready(newPod(name)));
  const world = rig(pods);
  const { json } = await serve(world);
  const first = await json("/members?limit=2");
  world.delete(pods[0]!, pods[1]!).put(ready(newPod("aa")));
  const second = await json(`/members?limit=2&continue=${first.continue}`);
  const third = await json(`/members?limit=2&continue=${second.continue}`);
  const names = [first, second, third].flatMap((page) => page.members.map(({ name }: { name: string }) => name));
  expect(names).toEqual(["a", "b", "c", "d", "e"]);
  expect(third.continue).toBeNull();
});

test("any filter, in pages of any size, gives what it gives in one", () => {
  const { model } = scene();
  const maybe = <T>(...values: T[]) => fc.constantFrom(undefined, ...values);
  const query = fc.record({
    namespace: maybe(["shop"], ["search", "shop"]),
    stuck: maybe(true, false),
    blocked: maybe(true, false),
    attention: maybe(true, false),
    state: maybe<("Ready" | "Missing" | "PullingImage")[]>(["Ready"], ["Missing", "PullingImage"]),
    blocker: maybe<"ImagePullBackOff"[]>(["ImagePullBackOff"]),
  });
  const all = model.members({}).members;
  fc.assert(
    fc.property(query, fc.integer({ min: 1, max: 4 }), (filter, limit) => {
      const expected = all.filter(
        (each) =>
          (filter.namespace?.includes(each.namespace) ?? true) &&
          each.stuck === (filter.stuck ?? each.stuck) &&
          each.blocked === (filter.blocked ?? each.blocked) &&
          (filter.attention === undefined || filter.attention === (each.state !== "Ready")) &&
          (filter.state?.some((state) => state === each.state) ?? true) &&
          (filter.blocker?.some((type) => type === each.blocker?.type) ?? true),
      );
      const seen = [];
      let token: string | undefined;
      do {
        const page = model.members({ ...filter, limit, continue: token });
        expect(page.total).toBe(expected.length);
        seen.push(...page.members);
        token = page.continue ?? undefined;
      } while (token);
      expect(seen).toEqual(expected);
    }),
  );
});

test("one member has its timeline, also one that has no pod", async () => {
  const { json } = await serve(scene());
  expect(await json("/members/shop/late")).toMatchObject({
    asOf: time(400),
    secondsInState: { Scheduling: 50 },
    schedulingErrorMessage: "0/3 nodes are available: 3 Insufficient cpu.",
    timeline: [{ at: time(350), state: "Scheduling", blocker: "Unschedulable", cause: "InsufficientCPU" }],
  });
  expect(await json("/members/shop/db-0")).toMatchObject({ uid: null, blocker: { cause: "QuotaExceeded" } });
});

test("workloads and culprits", async () => {
  const { json, names } = await serve(scene());
  expect(await names("/workloads?stuck=true&kind=rs,sts")).toEqual(["web", "db"]);
  expect(await json("/workloads/shop/replicasets/web")).toMatchObject({ desired: 3, ready: 1, stuck: true });
  expect((await json("/culprits")).culprits[0]).toMatchObject({ name: "registry.example.com", members: 3 });
  expect((await json("/culprits?namespace=search")).culprits).toMatchObject([{ members: 1, workloads: 1 }]);
});

test("format=table is text for people", async () => {
  const response = await (await serve(scene())).get("/members?format=table&cause=InsufficientCPU");
  expect(response.headers.get("content-type")).toBe("text/plain; charset=utf-8");
  expect(await response.text()).toMatch(/shop +late .*Unschedulable/);
});

test.each([
  ["/members?stuk=true", 400, /no parameter "stuk".*stuck/],
  ["/members?__proto__=1", 400, /no parameter/],
  ["/members?stuck=yes", 400, /^stuck: .*true/],
  ["/members?stuck=true&stuck=false", 400, /give it once/],
  ["/members?state=Redy", 400, /^state: .*Ready/],
  ["/members?utm_source=mail", 400, /no parameter "utm_source"/],
  ["/members?culprit=node-1", 400, /^culprit: .*not KIND\/NAME/],
  ["/workloads?culprit=nod/a", 400, /Did you mean node/],
  ["/members?culprit=node/a&departed=true", 400, /keeps no culprits/],
  [`/members?q=${"a".repeat(321)}`, 400, /at most 320/],
  ["/members?q=a+b+c+d+e+f", 400, /at most 5 words/],
  ["/members?limit=0", 400, /from 1 to 5000/],
  ["/members?limit=1e3", 400, /whole number/],
  ["/members?continue=abc", 400, /not a token/],
  ["/members?selector=a%20b", 400, /label requirement/],
  [`/members?node=${"a,".repeat(100)}a`, 400, /at most 100/],
  ["/members/shop/%E0", 400, /valid escape/],
  ["/members/shop/gone", 404, /departed=true/],
  ["/workloads/shop/Job/web", 404, /no Job web/],
  ["/pods", 404, /Try \/members/],
])("%.40s says what to change", async (path, status, detail) => {
  const { get, bugs } = await serve(scene());
  const response = await get(path);
  expect(response.headers.get("content-type")).toContain("application/problem+json");
  expect(await response.json()).toMatchObject({ status, detail: expect.stringMatching(detail) });
  expect([response.status, bugs]).toEqual([status, []]);
});

test("it only answers GET", async () => {
  const response = await fetch(`${(await serve(scene())).url}/members`, { method: "DELETE" });
  expect([response.status, response.headers.get("allow")]).toEqual([405, "GET, HEAD"]);
});

test("until the first picture only /healthz answers; after it /readyz stays ready while stale", async () => {
  const world = scene();
  const { get, json } = await serve(world);
  const statuses = (...paths: string[]) => Promise.all(paths.map(async (path) => (await get(path)).status));
  const waiting = vi.spyOn(world.model, "waitingFor").mockReturnValue("Pods are forbidden.");
  expect(await statuses("/healthz", "/readyz", "/members", "/workloads", "/culprits", "/metrics", "/")).toEqual([
    200, 503, 503, 503, 503, 503, 503,
  ]);
  expect((await json("/readyz")).detail).toContain("Pods are forbidden.");
  waiting.mockRestore();
  world.source("pods", "down").at(900);
  expect(await statuses("/readyz")).toEqual([200]);
  expect(await json("/members")).toMatchObject({ stale: true, asOf: time(400), unavailableSources: ["pods"] });
});

test("a bug costs one request, and its details stay in the log", async () => {
  const world = scene();
  const { get, text, bugs } = await serve(world);
  vi.spyOn(world.model, "culprits").mockImplementationOnce(() => {
    throw new Error("inner workings");
  });
  expect(await text("/culprits")).not.toContain("inner workings");
  expect([(await get("/culprits")).status, bugs.length]).toEqual([200, 1]);
});

test("large answers are compressed", async () => {
  const { get } = await serve(scene());
  for (const path of ["/members", "/metrics"]) expect((await get(path)).headers.get("content-encoding")).toBe("gzip");
});
