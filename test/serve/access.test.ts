import { expect, onTestFinished, test, vi } from "vitest";
import { kubernetesAccess } from "../../src/serve/access.js";
import { Reviews } from "../../src/serve/reviews.js";
import { newPod, ready, unschedulable } from "../support/objects.js";
import { rig } from "../support/rig.js";
import { rawGet, scene, serve, skippableClock, soon, stall } from "./support.js";

/** By token, which is also the user's name: the namespaces and paths that are granted. "" is all namespaces. */
const GRANTS: Record<string, string[]> = { admin: [""], finder: ["search"], scraper: ["/metrics"] };

interface Spec {
  token?: string;
  user?: string;
  resourceAttributes?: { namespace: string };
  nonResourceAttributes?: { path: string };
}

async function guarded(world = scene(), grants = structuredClone(GRANTS)) {
  const api = {
    down: false,
    /** Holds back the reviews that it matches, until `release`. */
    holds: (() => false) as (spec: Spec) => boolean,
    held: [] as (() => void)[],
    release() {
      api.holds = () => false;
      for (const each of api.held.splice(0)) each();
    },
    asked: [] as Spec[],
    /** The namespaces reviewed since the last call. */
    reviewed: () => api.asked.splice(0).flatMap(({ resourceAttributes }) => resourceAttributes?.namespace || []),
    underWay: 0,
    mostAtOnce: 0,
    warnings: [] as string[],
  };
  const json = async ({ body }: { body: object }) => {
    const { spec } = body as { spec: Spec };
    api.asked.push(spec);
    if (api.down) throw new Error("connection refused");
    api.mostAtOnce = Math.max(api.mostAtOnce, ++api.underWay);
    await new Promise<void>((resolve) => (api.holds(spec) ? api.held.push(resolve) : setImmediate(resolve)));
    api.underWay--;
    if (spec.token) return { status: { authenticated: spec.token in grants, user: { username: spec.token } } };
    const wanted = spec.resourceAttributes?.namespace ?? spec.nonResourceAttributes!.path;
    return { status: { allowed: grants[spec.user!]!.includes(wanted) } };
  };
  const access = kubernetesAccess(new Reviews({ json }), world.model, (message) => api.warnings.push(message));
  return { api, world, grants, ...(await serve(world, { access })) };
}

const podIn = (namespace: string) => ready(newPod(`in-${namespace}`, { namespace }), 0);
const isAboutNamespace = ({ resourceAttributes }: Spec) => Boolean(resourceAttributes?.namespace);

/** `team-N` may see `ns-N`, which has the pod `in-ns-N`. */
async function tenants(teams: number, namespaces: number) {
  const tokens = Array.from({ length: teams }, (_, n) => `team-${n}`);
  const world = rig(Array.from({ length: namespaces }, (_, n) => podIn(`ns-${n}`)));
  const grants = Object.fromEntries(tokens.map((token, n) => [token, [`ns-${n}`]]));
  return { tokens, ...(await guarded(world, grants)) };
}

test.each([
  ["/healthz", undefined, 200],
  ["/readyz", undefined, 200],
  ["/members", undefined, 401],
  ["/", undefined, 401],
  ["/metrics", undefined, 401],
  ["/members", "forged", 401],
  ["//", "finder", 404],
  ["/metrics", "admin", 403],
  ["/metrics", "scraper", 200],
  ["/METRICS/", "finder", 403],
  ["/members?namespace=shop", "finder", 403],
  ["/members?namespace=search,shop", "finder", 403],
  ["/members?namespace=nowhere", "finder", 403],
  ["/members/shop/web-a", "finder", 403],
  ["/members/shop/nobody", "finder", 403],
  ["/members/sho%70/web-a?namespace=search", "finder", 400],
  ["/workloads/shop/ReplicaSet/web", "finder", 403],
  ["/members/search/index", "finder", 200],
  ["/members/shop/web-a", "admin", 200],
])("%s as %s is %d", async (path, token, status) => {
  expect((await (await guarded()).get(path, token)).status).toBe(status);
});

test("a team sees nothing of another's in lists, totals, culprits or the page", async () => {
  const { json, text } = await guarded();
  expect(await json("/members", "finder")).toMatchObject({ total: 1, members: [{ name: "index" }] });
  expect(await json("/workloads", "finder")).toMatchObject({ total: 1 });
  expect(await json("/culprits", "finder")).toMatchObject({ total: 1, culprits: [{ members: 1, workloads: 1 }] });
  expect(await json("/members", "scraper")).toMatchObject({ total: 0 });
  for (const path of ["/", "/members?format=wide", "/members?departed=true", "/members?workload=web"]) {
    expect(await text(path, "admin")).toContain("shop");
    expect(await text(path, "finder")).not.toContain("shop");
  }
});

test("verdicts are cached, and ask about members.holdup.dev", async () => {
  const { api, get } = await guarded();
  await Promise.all([get("/members", "admin"), get("/workloads", "admin")]);
  await get("/culprits", "admin");
  const resourceAttributes = { verb: "get", group: "holdup.dev", resource: "members", namespace: "" };
  expect(api.asked).toEqual([{ token: "admin" }, { user: "admin", resourceAttributes }]);
});

test("with no verdict nothing is shown, and the failure is not cached", async () => {
  const { api, get } = await guarded();
  api.down = true;
  expect((await get("/members", "admin")).status).toBe(503);
  expect(api.warnings).toEqual([expect.stringContaining("tokenreviews")]);
  api.down = false;
  expect((await get("/members", "admin")).status).toBe(200);
});

test.each([
  ["/members", ["calm", "search", "shop"]],
  ["/workloads?blocked=false", ["calm", "search", "shop"]],
  ["/", ["calm", "search", "shop"]],
  ["/members?departed=true", ["deleted", "shop"]],
  ["/MEMBERS/?departed=true", ["deleted", "shop"]],
  ["/members?stuck=true", ["search", "shop"]],
  ["/members?attention=true", ["search", "shop"]],
  ["/workloads?cause=QuotaExceeded", ["search", "shop"]],
  ["/culprits", ["search", "shop"]],
  ["/members?namespace=calm", ["calm"]],
  ["/?view=culprits", ["search", "shop"]],
  ["/?view=incidents&show=all", ["deleted", "search", "shop"]],
  ["/?q=gone", ["calm", "deleted", "search", "shop"]],
  ["/members?culprit=quota/shop/small", ["search", "shop"]],
  ["/page.css", []],
])("%s reviews only %j, and lacks nothing", async (path, reviewed) => {
  const gone = unschedulable(newPod("gone", { namespace: "deleted" }));
  const world = scene().put(gone, podIn("calm")).at(410).delete(gone).at(1000);
  const { api, get, text } = await guarded(world, { admin: [""], each: ["calm", "deleted", "search", "shop"] });
  const answer = await get(path, "each");
  expect([answer.status, api.reviewed().sort()]).toEqual([200, reviewed]);
  // The page offers only reviewed namespaces to filter by. The others would show nothing in that view.
  const withoutOffers = (page: string) => page.replace(/<datalist.*<\/datalist>/s, "");
  expect(withoutOffers(await answer.text())).toBe(withoutOffers(await text(path, "admin")));
});

test("blockedBy shows another namespace just to those who may see it, also when one is named", async () => {
  const world = scene();
  const blockedBy = ["shop", "vault"].map((namespace) => ({ kind: "Pod", namespace, name: "head" }));
  const index = [...world.engine.members.all()].find(({ name }) => name === "index")!;
  Object.assign(index.finding!.blocker, { blockedBy });
  const { json } = await guarded(world, { reader: ["search", "vault"] });
  for (const path of ["/members/search/index", "/members?namespace=search", "/members"]) {
    const answer = await json(path, "reader");
    expect((answer.members?.[0] ?? answer).blocker.blockedBy).toEqual([blockedBy[1]]);
  }
});

test("50 teams at once are all served, with one review for each team and namespace, 32 at a time", async () => {
  const { api, tokens, names } = await tenants(50, 300);
  const answers = await Promise.all(
    tokens.map((token) => Promise.all([names("/members", token), names("/workloads", token)])),
  );
  expect(answers).toEqual(tokens.map((_, n) => [[`in-ns-${n}`], [`in-ns-${n}`]]));
  expect([api.reviewed().length, api.mostAtOnce]).toEqual([50 * 300, 32]);
});

test("a reader who names a namespace does not wait for others' sweeps", async () => {
  const { api, tokens, get, names, seen } = await tenants(10, 300);
  api.holds = isAboutNamespace;
  const sweeps = tokens.slice(1).map((token) => get("/members", token));
  await soon(() => expect(api.held).toHaveLength(32));
  const named = names("/members?namespace=ns-0", "team-0");
  await soon(() => expect(seen).toHaveLength(10));
  api.release();
  expect(await named).toEqual(["in-ns-0"]);
  expect(api.asked.findLastIndex(({ user }) => user === "team-0")).toBeLessThan(300);
  await Promise.all(sweeps);
});

test("behind a slow sweep a reader gets the namespaces found so far, and is told that more may come", async () => {
  const skip = skippableClock();
  const token = "system:serviceaccount:ns-3:reader";
  const { api, grants, get, json, text, seen } = await tenants(1, 300);
  grants[token] = ["ns-3", "ns-200"];
  // A name is only a guess: this one is granted nothing there, so it has to wait for its sweep.
  grants["system:serviceaccount:ns-3:other"] = [];
  const late = async <T>(ask: () => Promise<T>) => {
    const before = api.held.length;
    api.holds = (spec) =>
      Boolean(spec.token) || (isAboutNamespace(spec) && spec.resourceAttributes!.namespace !== "ns-3");
    skip(30);
    const answer = ask();
    await soon(() => expect(api.held).toHaveLength(before + 1));
    skip(5);
    api.held.pop()!();
    return { answer };
  };
  // The sweep's reviews leave no room in the queue, so they are let go one at a time.
  const trickle = async <T>({ answer }: { answer: Promise<T> }) => {
    const timer = setInterval(() => api.held.shift()?.(), 20);
    return answer.finally(() => clearInterval(timer));
  };
  expect(await trickle(await late(() => json("/members", token)))).toMatchObject({
    accessIncomplete: true,
    members: [{ name: "in-ns-3" }],
  });
  api.release();
  const whole = await json("/members", token);
  expect([whole.total, whole.accessIncomplete]).toEqual([2, undefined]);
  await soon(() => expect(api.underWay).toBe(0));
  expect(await trickle(await late(() => text("/", token)))).toContain("still being checked");
  api.release();
  await soon(() => expect(api.underWay).toBe(0));

  const { answer } = await late(() => get("/members", "system:serviceaccount:ns-3:other"));
  await soon(() => expect(api.held).toHaveLength(32));
  api.held.splice(0).forEach((each) => each());
  await soon(() => expect(api.held).toHaveLength(32));
  expect(seen.at(-1)!.headersSent).toBe(false);
  api.release();
  expect(await (await answer).json()).toMatchObject({ total: 0 });
});

test("a namespace that appears while a request waits is reviewed too", async () => {
  const { api, world, names } = await guarded(scene(), { finder: ["search", "new"] });
  api.holds = isAboutNamespace;
  const answer = names("/members", "finder");
  await soon(() => expect(api.held).not.toEqual([]));
  world.put(podIn("new"));
  api.release();
  expect(await answer).toEqual(["index", "in-new"]);
});

test("a grant that is withdrawn while a request waits for 30 s is not used", async () => {
  const skip = skippableClock();
  const { api, grants, names } = await guarded();
  expect(await names("/members?namespace=search", "finder")).toEqual(["index"]);
  api.holds = isAboutNamespace;
  const answer = names("/members", "finder");
  await soon(() => expect(api.held).toHaveLength(1));
  grants.finder = [];
  skip(31);
  api.release();
  expect(await answer).toEqual([]);
});

test("with few readers, grants and withdrawals both show after 30 s", async () => {
  const skip = skippableClock();
  const { grants, json } = await tenants(1, 300);
  await json("/members", "team-0");
  grants["team-0"] = ["ns-7"];
  skip(30);
  const answer = await json("/members", "team-0");
  expect(answer).toMatchObject({ members: [{ name: "in-ns-7" }] });
  expect(answer).not.toHaveProperty("accessAsOf");
});

test("with many, denials last longer and answers say so, while a withdrawal still takes 30 s", async () => {
  const skip = skippableClock();
  const { api, grants, tokens, get, json, text, names } = await tenants(50, 600);
  await Promise.all(tokens.map((token) => get("/members", token)));
  api.reviewed();
  grants["team-0"] = ["ns-7", "ns-8"];
  skip(30);
  for (const path of ["/members", "/workloads"])
    expect(await json(path, "team-0")).toMatchObject({ total: 0, accessAsOf: expect.stringMatching(/^20.*Z$/) });
  for (const path of ["/", "/members?format=table"]) expect(await text(path, "team-0")).toContain("may be missing");
  expect(api.reviewed()).toEqual(["ns-0"]);

  expect(await names("/members?namespace=ns-7", "team-0")).toEqual(["in-ns-7"]);
  expect(await names("/members", "team-0")).toEqual(["in-ns-7"]);
  skip(90);
  expect(await names("/members", "team-0")).toEqual(["in-ns-7", "in-ns-8"]);
});

test.each([
  ["tokens", () => true],
  ["namespaces", isAboutNamespace],
])("a server that freezes on %s gives all readers 503 after one timeout", async (_, holds) => {
  const { api, tokens, get, seen } = await tenants(50, 300);
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  api.holds = holds;
  const statuses: number[] = [];
  for (const token of tokens) void get("/members", token).then(({ status }) => statuses.push(status));
  while (seen.length < 50 || api.held.length < 32) await new Promise((resolve) => setImmediate(resolve));
  await vi.advanceTimersByTimeAsync(10_000);
  vi.useRealTimers();
  await soon(() => expect(statuses).toEqual(tokens.map(() => 503)));
  api.release();
  expect((await get("/members", "team-0")).status).toBe(200);
});

test("a client that waits for a review is not closed as idle", async () => {
  const { api, get, seen } = await guarded();
  api.holds = () => true;
  const answer = get("/members", "admin");
  await soon(() => expect(api.held).toHaveLength(1));
  seen[0]!.socket!.emit("timeout");
  api.release();
  expect((await answer).status).toBe(200);
});

test("clients that hang up while they wait for a review keep no place", async () => {
  const { api, url, get, seen, bugs } = await guarded();
  api.holds = () => true;
  const request = rawGet("/members", "Authorization: Bearer finder");
  const clients = await Promise.all(Array.from({ length: 10 }, () => stall(url, request.repeat(2))));
  await soon(() => expect(seen.length).toBeGreaterThanOrEqual(10));
  for (const client of clients) client.destroy();
  await soon(() => expect(seen.every(({ req }) => req.socket.closed)).toBe(true));
  api.release();
  let status: number | undefined;
  void get("/members", "finder").then((answer) => (status = answer.status));
  await soon(() => expect(status).toBe(200));
  expect(bugs).toEqual([]);
});
