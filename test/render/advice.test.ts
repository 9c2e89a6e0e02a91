// Root causes and fixes in the table, in `wait` and on the page.
import { expect, test } from "vitest";
import { liveDisplay, plainDisplay } from "../../src/cli/wait/display.js";
import type { Member } from "../../src/model/answers.js";
import type { Blocker } from "../../src/model/blocker.js";
import { memberItem } from "../../src/render/page/member.js";
import { renderMembers } from "../../src/render/table.js";
import { answer, blocker, member } from "./answers.js";

function cordoned(name: string, node = "big-1", more: Partial<Blocker> = {}): Member {
  const evidence = [{ source: "cluster", text: `Only ${node} has 64Gi of memory.` }] as const;
  return member({
    name,
    summary: "Its node is cordoned.",
    blocker: blocker({
      type: "Unschedulable",
      cause: "Taint",
      hint: `Uncordon ${node}.`,
      command: `kubectl describe node ${node}`,
      rootCause: { reason: "NodeCordoned", object: { kind: "Node", name: node }, evidence },
      fix: { summary: `Uncordon ${node}.`, command: `kubectl uncordon ${node}` },
      ...more,
    }),
  });
}

const TARGET = { namespace: "shop", kind: "sts", name: "db" };
const seen = (...members: Member[]) => ({
  freshness: answer([]),
  workload: { phase: "Ready", ready: 0, desired: 2 },
  members,
});

test("the evidence stands under the summary, and the fix apart from the read-only command", () => {
  expect(renderMembers(answer([cordoned("db-0")]), { width: 80, wide: true })).toContain(`
  └ Its node is cordoned.
    Root cause: NodeCordoned (Node big-1)
      - Only big-1 has 64Gi of memory.
    $ kubectl describe node big-1
    Fix: Uncordon big-1.
      This changes the cluster, and holdup never runs it:
      $ kubectl uncordon big-1
`);
});

test.each([
  ["Uncordon big-1. Ask why it was cordoned.", "Fix: Uncordon big-1. Ask why it was cordoned."],
  ["Add a node.", "Hint: Add a node."],
])("the hint %j is shown as far as it adds to the fix", (hint, shown) => {
  expect(renderMembers(answer([cordoned("db-0", "big-1", { hint })]), { wide: true })).toContain(`    ${shown}\n`);
});

test("only a member with the very same root cause and fix points to the one above", () => {
  const otherFix = { fix: { summary: "Wait.", command: null } };
  const members = [
    cordoned("a"),
    cordoned("b"),
    cordoned("c", "big-1", otherFix),
    cordoned("d", "big-2"),
    member(),
    cordoned("e", "big-2"),
  ];
  expect(renderMembers(answer(members)).match(/(Root cause|Fix): .*/g)).toEqual([
    ...["Root cause: NodeCordoned (Node big-1)", "Fix: Uncordon big-1."],
    "Root cause: NodeCordoned, as above, with the same fix.",
    ...["Root cause: NodeCordoned (Node big-1)", "Fix: Wait."],
    ...["Root cause: NodeCordoned (Node big-2)", "Fix: Uncordon big-2."],
    ...["Root cause: NodeCordoned (Node big-2)", "Fix: Uncordon big-2."],
  ]);
});

test("on a narrow terminal only the fix's command runs past the edge", () => {
  const node = "a-node-with-a-long-name.eu-west-1.compute.internal";
  const lines = renderMembers(answer([cordoned("db-0", node)]), { width: 40 }).split("\n");
  expect(lines.filter((line) => line.length > 40)).toEqual([`      $ kubectl uncordon ${node}`]);
});

test("text from the cluster steers neither a terminal nor a browser", () => {
  const hostile = cordoned("db-0", "\x1b[2J\u202e\r\n<img>");
  expect(renderMembers(answer([hostile])).replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
  const markup = String(memberItem({ ...hostile, timeline: [] }));
  expect(markup).not.toContain("<img>");
  expect(markup).toMatch(/NodeCordoned[^]*&#60;img&#62; has 64Gi[^]*Fix:[^]*changes the cluster[^]*kubectl uncordon/);
  expect(markup).not.toContain('class="hint"');
});

test("an earlier daemon's members, which have neither field, are shown as they were", () => {
  const current = answer([member(), member()]);
  const earlier = JSON.parse(
    JSON.stringify(current, (key, value) => (/^(rootCause|fix)$/.test(key) ? undefined : value)),
  );
  expect(renderMembers(earlier, { wide: true })).toBe(renderMembers(current, { wide: true }));
});

test("a log gets a member's explanation with the member, and again when its fix changes", () => {
  let log = "";
  const display = plainDisplay({ write: (text) => (log += text) }, TARGET);
  display.show(seen(cordoned("a"), cordoned("b")), 1);
  display.show(seen(cordoned("a"), cordoned("b")), 2);
  display.show(seen(cordoned("a"), cordoned("b", "big-2")), 3);
  expect(log.match(/\ds\] +(\w:|Root cause.*|\$.*)/g)).toEqual([
    "1s]   a:",
    "1s]     Root cause: NodeCordoned (Node big-1)",
    "1s]       $ kubectl uncordon big-1",
    "1s]   b:",
    "1s]     Root cause: NodeCordoned, as above, with the same fix.",
    "3s]   b:",
    "3s]     Root cause: NodeCordoned (Node big-2)",
    "3s]       $ kubectl uncordon big-2",
  ]);
});

test("a live display counts the rows that a command folds into, and drops the explanation before the member", () => {
  const command = `kubectl uncordon ${"n".repeat(200)}`;
  const drawn = (rows: number) => {
    let frame = "";
    const screen = { columns: 80, rows, write: (text: string) => (frame += text) };
    const one = cordoned("db-0", "big-1", { fix: { summary: "Uncordon it.", command } });
    liveDisplay(screen, TARGET, { timeout: 60, color: false }).show(seen(one), 1);
    return frame;
  };
  expect(drawn(12)).toContain(`$ ${command}\n`);
  expect(drawn(11)).toMatch(/db-0 .*\n {2}└ Its node is cordoned\.\n$/);
});
