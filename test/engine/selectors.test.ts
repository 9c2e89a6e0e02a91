// A page by label is counted by workload. It must be what a look at every member would give.
import fc from "fast-check";
import { expect, test } from "vitest";
import { MOST_TO_SORT } from "../../src/engine/members/member-index.js";
import type { MemberQuery } from "../../src/model/queries.js";
import { parseSelector } from "../../src/text/selector.js";
import { controller, newPod, pullFails, ready } from "../support/objects.js";
import { type Rig, rig } from "../support/rig.js";

const SETS = ["a", "b"].map((name) => controller("ReplicaSet", name, { replicas: 0 }));

function allPages({ model }: Rig, query: MemberQuery) {
  const pages = [model.members(query)];
  for (let next; (next = pages.at(-1)!.continue);) pages.push(model.members({ ...query, continue: next }));
  return {
    names: pages.flatMap(({ members }) => members.map(({ name }) => name)),
    totals: [...new Set(pages.map(({ total }) => total))],
  };
}

test("as pods come, go and are labelled anew, also before their workload is added up again", () => {
  const step = fc.record({
    pod: fc.nat(5),
    tier: fc.constantFrom("web", "db", "hidden", undefined),
    isBlocked: fc.boolean(),
  });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 20 }), (steps) => {
      const world = rig(SETS, { selector: parseSelector("tier!=hidden") });
      const tiers = new Map<string, string | undefined>();
      const check = () => {
        for (const [text, tier] of [
          ["tier=web", "web"],
          ["tier notin (web)", "db"],
        ]) {
          const names = world.members().flatMap(({ name }) => (tiers.get(name) === tier ? name : []));
          const found = allPages(world, { selector: parseSelector(text!), limit: 2 });
          expect(found).toEqual({ names, totals: [names.length] });
        }
      };
      // A pod's own transition comes before its workload's turn.
      world.pipeline.transitions$.subscribe(() => {
        try {
          check();
        } catch (error) {
          failures.push(error);
        }
      });
      const failures: unknown[] = [];
      for (const { pod: n, tier, isBlocked } of steps) {
        const pod = newPod(`p${n}`, { owner: SETS[n % 2], labels: { tier: tier ?? "" } });
        tiers.set(`p${n}`, tier);
        if (tier) world.put(isBlocked ? pullFails(pod) : ready(pod));
        else world.delete(pod);
        check();
      }
      expect(failures).toEqual([]);
    }),
  );
});

test("also where they are too many to sort", () => {
  const pods = Array.from({ length: MOST_TO_SORT + 101 }, (_, n) => {
    const pod = newPod(`p${n}`, { owner: SETS[Number(n < 100)], labels: { tier: n < 100 ? "db" : "web" } });
    return n % 1000 === 0 ? pullFails(pod) : ready(pod);
  });
  const world = rig([...SETS, ...pods]);
  const selector = parseSelector("tier=web");
  const names = world.members({ workload: ["a"] }).map(({ name }) => name);
  expect(allPages(world, { selector, limit: 2000 })).toEqual({ names, totals: [MOST_TO_SORT + 1] });
  expect(allPages(world, { selector, blocked: true })).toEqual({ names: names.slice(0, 5), totals: [5] });
});
