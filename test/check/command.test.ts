import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { holdup } from "../support/daemon.js";

const example = (name: string) => `examples/check/${name}.yaml`;
const POD = readFileSync(example("pod"), "utf8");

test.concurrent.each([
  [["pod"], 0, "Checked 1 pod: no errors."],
  [["deployment"], 1, "Checked 1 pod: 4 errors, 1 warning."],
  [["skypilot-config"], 0, "no errors"],
  [["skypilot-config", "skypilot-task"], 1, "2 errors"],
  [["dask-gateway-values"], 1, "Checked 2 pods: 1 error."],
  [["buildkite-values"], 0, "no errors"],
  [["buildkite-values", "buildkite-pipeline"], 1, "Checked 2 pods: 1 error."],
])("the example %j does what its comment says", async (names, code, tally) => {
  expect(await holdup(["check", ...names.map(example)])).toEqual({
    code,
    stdout: expect.stringContaining(tally),
    stderr: "",
  });
});

test.concurrent("the manual shows what the command prints", async () => {
  const { stdout } = await holdup(["check", example("dask-gateway-values")]);
  expect(readFileSync("docs/check.md", "utf8")).toContain(stdout);
});

test.concurrent("--print keeps standard output for the pod", async () => {
  const { code, stdout, stderr } = await holdup(["check", example("pod"), "--patch", example("gpu-patch"), "--print"]);
  expect([code, stderr]).toEqual([0, "Checked 1 pod: no errors.\n"]);
  expect(stdout).toMatch(/^# Pod\/train\napiVersion: v1\n[^]*value: cuda\n +resources:/);
});

test.concurrent("UTF-16 with CRLF on standard input reads like a clean file", async () => {
  const input = Buffer.from(`\ufeff${POD.replace("value: cpu", "value: on").replaceAll("\n", "\r\n")}`, "utf16le");
  const { code, stdout } = await holdup(["check", "-", "-o", "json"], { input });
  expect([code, JSON.parse(stdout)]).toMatchObject([
    1,
    { errors: 1, findings: [{ file: "<stdin>", line: 13, pods: ["Pod/train"] }] },
  ]);
});

test.concurrent("a warning fails only with --strict, and a file's text cannot steer the terminal", async () => {
  const input = POD.replace("example.com/train:2.1", '"a\\e[2J\\u009bb"');
  const [lenient, strict] = [
    await holdup(["check", "-", "--print"], { input }),
    await holdup(["check", "-", "--strict"], { input }),
  ];
  expect([lenient.code, strict.code]).toEqual([0, 1]);
  expect((lenient.stdout + lenient.stderr).replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
});

test.concurrent.each([
  [["absent.yaml"], "", "absent.yaml: no such file"],
  [["examples"], "", "is a directory"],
  [["-"], "", "<stdin>: This input is empty"],
  [["-"], "colour: blue", "--as kubernetes, pod"],
  [["-"], "#".repeat(17 * 2 ** 20), "larger than 16 MiB"],
  [["-", "--patch", "-"], POD, "only once"],
  [["-", "--server", "--kubeconfig", "absent"], POD, "could not check"],
])("%j cannot be checked (%#)", async (args, input, message) => {
  expect(await holdup(["check", ...args], { input })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
});
