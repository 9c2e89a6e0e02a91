// `kubectl describe` text as people paste it: wrapped, mangled, cut, and among other things.
import { expect, test } from "vitest";
import { holdup, startDaemon } from "../support/daemon.js";
import { described, look, OTHERS, SHOP } from "./describe-support.js";
import { fixture, fixturePath, read } from "./support.js";

const THREE = ["talker", "wordy-probe", "wrong-path"].map(described).join("\n\n");
const eachLine = (text: string, lead: string) => text.replace(/^(?=[^])/gm, lead);
const reference = await look(THREE);

test.each<[string, string | Buffer]>([
  ["after a prompt, and before the next", `me@box:~/app$ kubectl describe pods\n${THREE}me@box:~/app$ \n`],
  [
    "in PowerShell",
    Buffer.from(`\ufeffPS C:\\> kubectl describe pods\n${THREE}PS C:\\>`.replaceAll("\n", "\r\n"), "utf16le"),
  ],
  ["in an issue", `It fails:\n\n\`\`\`console\n${THREE}\`\`\`\nAny idea?\n`],
  ["before a question", `${THREE}\nAny idea?\n`],
  ["in backticks", `\`${THREE.trimEnd()}\n\`\`\``],
  ["indented, but for its first line", eachLine(THREE, "    ").trimStart()],
  ["indented with a tab", eachLine(THREE, "\t")],
  ["quoted", eachLine(THREE, "> ")],
  ["from a CI log", eachLine(THREE, "2026-12-31T03:15:20.1234567Z ")],
  ["with tabs between columns", THREE.replace(/(?<=\S) {2,}/g, "\t")],
  ["with trailing blanks", THREE.replaceAll("\n", " \t\n")],
  ["with no-break spaces", THREE.replace(/ {2,}/g, (run) => "\u00a0".repeat(run.length))],
  ["in colour", THREE.replace(/^(\w+):/gm, "\x1b[96m$1\x1b[0m:")],
  ["after a table and a manifest", `${fixture("table.txt")}apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n${THREE}`],
  ["with lines left out", THREE.replace(/^ {4}TokenExpirationSeconds:.*/gm, "    Name:  settings\n...")],
  ["with the probes of kubectl 1.37", THREE.replace(/#(success|failure)=/g, "$1Threshold=")],
])("%s", async (_, content) => {
  expect(await look(content)).toEqual(reference);
});

test("with every run of spaces made one, and no indentation", async () => {
  const text = ["killed", "two-configs", "wrong-path", "scratch"].map(described).join("\n\n");
  expect((await look(text.replace(/^ +/gm, "").replace(/ +/g, " "))).members).toEqual((await look(text)).members);
});

test("other kinds are passed over by name, and so are the pods that were never created", async () => {
  const { members, warnings } = await look(`${OTHERS}\n\n${THREE}\n\n${OTHERS}`);
  expect(members).toEqual(reference.members);
  expect(warnings[0]).toMatch(
    /Node, Deployment, ReplicaSet and 1 more is passed over.* not be created for ReplicaSet quota-\w+; a/,
  );
});

test("whole objects are read in place of describe text beside them", async () => {
  const { kind, pods } = await read(`${described("cpu")}\n${fixture("get.json")}`);
  expect([kind, pods]).toEqual(["dump", (await read(fixture("get.json"))).pods]);
});

const from = (text: string, line: string) => text.slice(text.indexOf(line));
const upTo = (text: string, line: string) => text.slice(0, text.indexOf(line));

test.each([
  ["only events", from(described("image-tag"), "Events:"), "line 1: skipped events with no pod above them"],
  ["only their table", from(described("image-tag"), "  Type     Reason"), "skipped events with no pod above them"],
  ["no top", from(described("crash"), "Status:"), "skipped a description whose top is cut off"],
  ["no states", upTo(described("crash"), "    State:"), "pod zoo/crash, which lacks the state of its containers"],
  [
    "only the healthy containers",
    upTo(described("wrong-path"), "  web:"),
    "lacks its later containers or its Conditions",
  ],
  ["a node", upTo(OTHERS, "\n\n\nName:"), "is kubectl describe text of Node, and of no pod"],
  ["a claim", described("unbound"), "is kubectl describe text of PersistentVolumeClaim, and of no pod"],
  ["too much", described("cpu") + "x\n".repeat(17 * 1024 * 1024), "describe text past the limit of 32 MiB"],
])("%s is refused, with what to give instead", async (_, text, problem) => {
  await expect(read(text)).rejects.toThrow(new RegExp(`${problem}.*kubectl get pods,events`));
});

test("a pod that is cut is named beside those that are whole", async () => {
  const text = [from(described("crash"), "Conditions:"), described("oom"), upTo(described("healthy"), "Containers:")];
  const { verdicts, warnings } = await look(text.join("\n\n"));
  expect(verdicts).toEqual({ oom: "CrashLoop/OOMKilled" });
  expect(warnings.slice(0, 2)).toEqual([
    expect.stringContaining("top is cut off"),
    expect.stringContaining("pod zoo/healthy"),
  ]);
});

test.each(["wrong-path", "ready-gate", "image-secret"])(
  "wherever %s is cut, it is refused, or is not ready and has no other type of blocker",
  async (name) => {
    const lines = described(name).split("\n");
    const whole = await look(described(name));
    let read = 0;
    for (let count = 2; count < lines.length; count++) {
      const text = lines.slice(0, count).join("\n");
      const answer = await look(text).catch(
        (error: Error) => void expect(error.message).toContain("kubectl describe text"),
      );
      if (!answer) continue;
      read++;
      expect(answer.member.state, text).not.toBe("Ready");
      expect([undefined, whole.member.blocker?.type], text).toContain(answer.member.blocker?.type);
      if (!text.includes("Events:"))
        expect(answer.warnings[0]).toContain(`the Events of ${answer.member.namespace}/${name} are cut off`);
    }
    expect(read).toBeGreaterThan(10);
  },
);

test("status notes what the text cannot show, marks its JSON, and gives no all-clear", async () => {
  const args = ["status", "--from", "-", "-o", "json", "--fail-if-stuck"];
  const { code, stdout, stderr } = await holdup(args, { input: described("healthy") });
  expect(JSON.parse(stdout)).toMatchObject({ fromDescribe: true, members: [{ name: "healthy", estimated: true }] });
  expect(stderr).toMatch(
    /^holdup: standard input: this is kubectl describe text.*\n.*cannot be said that nothing is stuck/,
  );
  expect(code).toBe(2);
});

test("serve answers from it", async ({ onTestFinished }) => {
  const daemon = await startDaemon(["serve", "--slow-after", "20s", "--from", fixturePath("describe-shop.txt")]);
  onTestFinished(async () => void (await daemon.stop()));
  expect((await daemon.json("/members")).members).toEqual((await look(SHOP)).members);
});
