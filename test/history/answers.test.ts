// /incidents, holdup history, and what the state file keeps of them.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { readSavedHistory } from "../../src/cli/saved-history.js";
import type { Incident } from "../../src/model/history.js";
import type { IncidentRecord } from "../../src/model/incident.js";
import { renderIncidents } from "../../src/render/incidents.js";
import { MOST_KEPT } from "../../src/sinks/incidents/store.js";
import { StateSaver } from "../../src/sinks/state/saver.js";
import { serve } from "../serve/support.js";
import { holdup } from "../support/daemon.js";
import { newPod, pullFails, ready, T0, time, unschedulable } from "../support/objects.js";
import { because, plant } from "../support/plant.js";
import { restarted } from "../support/restart.js";
import { rig } from "../support/rig.js";

const long = newPod("long", { labels: { team: "red" } });
const short = newPod("short", { born: 1000, namespace: "data", labels: { team: "blue" } });
const last = newPod("last", { born: 2000 });

/** Blocked from 0 to 400, from 1000 to 1010, and from 2000 until now, 2100. */
function night() {
  const world = rig([unschedulable(long)], { labels: ["team"] })
    .at(400)
    .put(ready(long, 400));
  world
    .at(1000)
    .put(pullFails(short, undefined, 1000))
    .at(1010)
    .delete(short);
  return world.at(2000).put(unschedulable(last, 2000)).at(2100);
}
const names = ({ incidents }: { incidents: readonly Incident[] }) =>
  incidents.map(({ workload }) => workload.name).join();

describe("/incidents", () => {
  test("filters and pages", async () => {
    const { json } = await serve(night());
    const found = {
      "": "last,short,long",
      "stuck=true": "long",
      "blocked=true": "last",
      "since=30m": "last,short,long",
      "since=20m": "last,short",
      "since=0": "last",
      [`until=${time(1005)}`]: "short,long",
      "since=2026-03-09T01:07:00+01:00&until=10m": "short",
      "namespace=data": "short",
      "kind=po&workload=long": "long",
      "blocker=Unschedulable": "last,long",
      "culprit=image/registry.example.com/app:1": "short",
      "q=LON": "long",
      "ending=deleted,failed": "short",
    };
    for (const [query, expected] of Object.entries(found))
      expect(names(await json(`/incidents?${query}`)), query).toBe(expected);
    const first = await json("/incidents?limit=2");
    expect([first.total, names(await json(`/incidents?continue=${first.continue}`))]).toEqual([3, "long"]);
  });

  test.each([
    ["since=yesterday", "neither a duration"],
    ["since=2026-03-09T00:00:00", "with its zone"],
    ["since=1h&until=2h", "later than until"],
    ["ending=rollback", "rolledBack"],
  ])("refuses %s", async (query, words) => {
    const { json } = await serve(night());
    expect(await json(`/incidents?${query}`)).toMatchObject({ status: 400, detail: expect.stringContaining(words) });
  });

  test("adds up the lost time of all pages, and only of the time asked about", () => {
    expect(night().history.incidents({ limit: 1, since: { at: T0 + 300 } }).lost).toEqual({
      memberSeconds: 210,
      byCause: [
        { name: "Unschedulable/InsufficientCPU", memberSeconds: 200, incidents: 2 },
        { name: "ImagePullBackOff/NotFound", memberSeconds: 10, incidents: 1 },
      ],
      byNamespace: [
        { name: "shop", memberSeconds: 200, incidents: 2 },
        { name: "data", memberSeconds: 10, incidents: 1 },
      ],
      byLabel: {
        team: [
          { name: "", memberSeconds: 100, incidents: 1 },
          { name: "red", memberSeconds: 100, incidents: 1 },
          { name: "blue", memberSeconds: 10, incidents: 1 },
        ],
      },
    });
  });

  test("shows a reader nothing of other namespaces, in the sums either", () => {
    const answer = night().history.incidents({ visible: new Set(["shop"]) });
    expect(JSON.stringify(answer)).not.toMatch(/short|data|blue|ImagePull/);
    expect(night().model.namespaces({ of: "history" }).toSorted()).toEqual(["data", "shop"]);
  });
});

test("the last 10,000 survive a restart, and short ones do not push out those that were stuck", async () => {
  const record = (n: number, stuck: boolean): IncidentRecord => ({
    ...{ id: `${n}`, namespace: "shop", ref: { group: "", kind: "Pod", name: `p${n}` }, labels: {}, leading: "" },
    ...{ startedAt: T0 + n, stuckAt: stuck ? T0 + n : undefined, blockedUntil: T0 + n + 1, ending: "recovered" },
    ...{ blockers: [], culprits: [], rootCauses: [] },
  });
  const incidents = Array.from({ length: MOST_KEPT + 5 }, (_, n) => ({ incident: record(n, n === 0) }));
  const items = [...incidents, { coverage: { since: T0, stuckSince: T0, gaps: [] } }];
  const { history } = await restarted(rig([], { start: 20_000, saved: { savedAt: T0 + 20_000, items } }), [], 20_000);
  expect(history.incidents({ limit: 1 })).toMatchObject({ total: 10_001, completeSince: time(5) });
  expect(history.incidents({ stuck: true })).toMatchObject({ incidents: [{ id: "0" }], completeSince: time(0) });
});

describe("holdup history", () => {
  async function saved(world = night()) {
    const folder = mkdtempSync(join(tmpdir(), "holdup-history-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const path = join(folder, "state.jsonl");
    await new StateSaver(path, "lab", () => undefined).save(world.pipeline);
    return path;
  }

  test("prints a table, in which the cluster's text stays text", () => {
    plant({ long: { ...because("NodesFull"), summary: "No \x1b[2Jroom." } });
    expect(renderIncidents(night().history.incidents({ stuck: true }))).toBe(
      [
        "STARTED               NAMESPACE  WORKLOAD  LASTED  STUCK  ENDING     LOST",
        "2026-03-09T00:00:00Z  shop       Pod/long  6m40s   yes    recovered  6m40s",
        "  └ No \ufffd[2Jroom.",
        "    Unschedulable/InsufficientCPU; root cause NodesFull",
        "",
        "1 incident as of 2026-03-09T00:35:00Z, with 6m40s of member time lost.",
        "This history begins at 2026-03-09T00:00:00Z.\n",
      ].join("\n"),
    );
  });

  test("gives the same from a daemon and from its state file, which it says is old", async () => {
    const [{ url }, path] = [await serve(night()), await saved()];
    const [live, file] = await Promise.all(
      [
        ["--url", url],
        ["--state-file", path],
      ].map(async (source) =>
        JSON.parse((await holdup(["history", "-n", "shop", "--since", time(10), "-o", "json", ...source])).stdout),
      ),
    );
    expect(names(live)).toBe("last,long");
    expect(file).toEqual({ ...live, gaps: [{ from: time(2100), until: expect.any(String) }] });
  });

  test("says of a state file which namespace was out of sight", async () => {
    const world = rig([], { namespaces: ["shop", "data"] })
      .at(100)
      .source("pods", "forbidden", "data");
    const { gaps } = await readSavedHistory(await saved(world.at(5000)), { namespace: ["data"] });
    expect(gaps.map(({ from }) => from)).toEqual([time(100), time(5000)]);
  });

  test("leaves a damaged state file where it is", async () => {
    const path = await saved();
    const cut = readFileSync(path, "utf8").replace(/.*\n$/, "");
    writeFileSync(path, cut);
    expect(await holdup(["history", "--state-file", path])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("it ends early"),
    });
    expect(readFileSync(path, "utf8")).toBe(cut);
  });
});
