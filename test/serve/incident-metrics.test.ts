import { expect, test } from "vitest";
import { MOST_SHOWN, SHOWN_FOR } from "../../src/serve/metrics/incidents.js";
import { newPod, pullFails, ready, T0, unschedulable } from "../support/objects.js";
import { restarted } from "../support/restart.js";
import { type Rig, rig } from "../support/rig.js";
import { serve } from "./support.js";

/** The lines of a scrape about incidents, without the prefix. */
async function scraped(world: Rig) {
  const scrape = await (await serve(world)).text("/metrics");
  return [...scrape.matchAll(/^holdup_incident_(.*)/gm)].map(([, line]) => line!);
}
const ends = async (world: Rig) => (await scraped(world)).filter((line) => line.startsWith("end_time"));

const pod = newPod("web", { labels: { team: "sales" } });

test("an incident has series from when it is stuck until a while after its end", async () => {
  const world = rig([pullFails(pod)], { labels: ["team"] });
  expect(await scraped(world.at(200))).toEqual(["series_dropped 0"]);
  const { id } = world.history.incidents({}).incidents[0]!;
  const labels = `namespace="shop",workload_kind="Pod",workload="web",label_team="sales",incident="${id}"`;
  const lines = (ending: string, until: number) => [
    `start_time_seconds{${labels}} ${T0}`,
    `end_time_seconds{${labels},blocker="ImagePullBackOff",cause="NotFound",ending="${ending}"} ${T0 + until}`,
    `lost_member_seconds{${labels}} ${until}`,
    "series_dropped 0",
  ];
  expect(await scraped(world.at(400))).toEqual(lines("ongoing", 400));
  world.at(500).put(ready(pod, 500));
  expect(await scraped(world.at(500 + SHOWN_FOR))).toEqual(lines("recovered", 500));
  expect(await scraped(world.at(501 + SHOWN_FOR))).toEqual(["series_dropped 0"]);
});

test("one that never became stuck has none", async () => {
  const world = rig([pullFails(pod)])
    .at(200)
    .put(ready(pod, 200))
    .at(300);
  expect(world.history.incidents({}).incidents).toMatchObject([{ ending: "recovered" }]);
  expect(await ends(world)).toEqual([]);
});

test("its blocker is the one that cost the most, not the first or the last", async () => {
  const world = rig([unschedulable(pod)])
    .at(50)
    .put(pullFails(pod, undefined, 50))
    .at(400)
    .put(unschedulable(pod, 400));
  expect(await ends(world.at(450))).toEqual([expect.stringContaining('blocker="ImagePullBackOff"')]);
});

test("its root cause is the one that stood for longest", async () => {
  const world = rig([pullFails(pod)]).at(400);
  const since = (seconds: number) => new Date((T0 + seconds) * 1000).toISOString();
  const rootCauses = [
    { reason: "NodeDown", since: since(0) },
    { reason: "NodesFull", since: since(50) },
    { reason: "BadRevision", since: since(350) },
  ] as const;
  const incidents: Rig["history"]["incidents"] = (query) => {
    const answer = world.history.incidents(query);
    return { ...answer, incidents: answer.incidents.map((each) => ({ ...each, rootCauses })) };
  };
  expect(await ends({ ...world, history: { ...world.history, incidents } })).toEqual([
    expect.stringContaining('reason="NodesFull"'),
  ]);
});

test("a restart with the state file goes on with the same series", async () => {
  const world = rig([pullFails(pod)]).at(400);
  const again = await restarted(world, [pullFails(pod)], 420);
  expect(await scraped(again.at(450))).toEqual(await scraped(world.at(450)));
});

test.each([
  [[""], []],
  [["shop", "data"], ["data"]],
])("one is not said to last where holdup is blind, watching %j", async (namespaces, seen) => {
  const world = rig([pullFails(pod), pullFails(newPod("db", { namespace: "data" }))], { namespaces }).at(400);
  expect(await ends(world)).toHaveLength(2);
  world.source("pods", "forbidden", namespaces[0]).at(500);
  expect((await ends(world)).map((line) => /namespace="(\w+)"/.exec(line)![1])).toEqual(seen);
});

test("the cap counts what it leaves out, and those that last take no room from those that have ended", async () => {
  const many = Array.from({ length: MOST_SHOWN + 2 }, (_, index) =>
    unschedulable(newPod(`p${index}`, { born: 10 }), 10),
  );
  const world = rig([pullFails(pod), ...many], { start: 400 })
    .put(ready(pod, 400))
    .at(500);
  const lines = await scraped(world);
  expect(lines.filter((line) => line.includes('ending="ongoing"'))).toHaveLength(MOST_SHOWN);
  expect(lines.filter((line) => line.includes('ending="recovered"'))).toHaveLength(1);
  expect(lines.at(-1)).toBe("series_dropped 2");
});
