// What holdup offers for pasting, run by real shells against a kubectl that prints its arguments.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { textReport } from "../../src/cli/wait/report.js";
import { describe as describeObject, describeNode, logs } from "../../src/diagnose/support/commands.js";
import type { MembersAnswer } from "../../src/model/answers.js";
import { answer } from "../render/answers.js";
import { holdup } from "../support/daemon.js";

const folder = mkdtempSync(join(tmpdir(), "holdup-commands-"));
writeFileSync(join(folder, "kubectl"), "#!/bin/sh\nprintf '%s\\0' \"$@\"; echo\n", { mode: 0o755 });
afterAll(() => rmSync(folder, { recursive: true }));

const SHELLS = [
  ["sh", ""],
  ["bash", ""],
  // As at a prompt, where `!` is expanded.
  ["bash", "set -o history -o histexpand\n"],
] as const;

/** The arguments of each run of kubectl. */
function paste(shell: string, setup: string, commands: string[]): string[][] {
  const env = { PATH: `${folder}:${process.env.PATH}`, HISTFILE: "/dev/null" };
  const output = execFileSync(shell, { input: `${setup}${commands.join("\n")}\n`, cwd: folder, env, encoding: "utf8" });
  expect(readdirSync(folder)).toEqual(["kubectl"]);
  return output
    .split("\0\n")
    .slice(0, -1)
    .map((run) => run.split("\0"));
}

/** Divides arguments as kubectl does. */
function parse(args: string[]) {
  const [words, flags]: [string[], string[]] = [[], []];
  for (let arg = args.shift(); arg !== undefined; arg = args.shift()) {
    if (arg === "--") words.push(...args.splice(0));
    else if (!arg.startsWith("-")) words.push(arg);
    else flags.push(/^-[nco]$/.test(arg) ? `${arg} ${args.shift()}` : arg);
  }
  return { words, flags };
}

const PIECES = [
  ..."'\"`\\!$*?~#&|;<>(){}[]=- \n\t\r\u0015\u202eéa",
  "$(touch y)",
  "; touch y",
  "!!",
  "--",
  "-n",
  "--all",
];
const name = fc.string({ unit: fc.constantFrom(...PIECES), minLength: 1, maxLength: 6 });
const visible = (text: string) => text.replace(/[\p{Cc}\p{Cf}]/gu, "\ufffd");

describe.each(SHELLS)("%s %j", (shell, setup) => {
  test("fuzz: each name arrives as one argument, and never as a flag", () => {
    fc.assert(
      fc.property(name, name, name, (pod, namespace, container) => {
        const named = { namespace, name: pod };
        const commands = [describeObject("pod", named), describeNode(pod), logs(named, container, "--previous")];
        const scope = `-n ${visible(namespace)}`;
        expect(paste(shell, setup, commands).map(parse)).toEqual([
          { words: ["describe", "pod", visible(pod)], flags: [scope] },
          { words: ["describe", "node", visible(pod)], flags: [] },
          { words: ["logs", visible(pod)], flags: [scope, `-c ${visible(container)}`, "--previous"] },
        ]);
      }),
    );
  });
});

test("names from a dump, and from its messages, reach the table and the JSON as arguments only", async () => {
  const hostile = "--all=$(touch${IFS}y);'!x";
  const creationTimestamp = "2024-05-01T10:00:00Z";
  const pod = (suffix: string, metadata: object, state: object) => ({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: hostile + suffix, namespace: hostile, creationTimestamp, ...metadata },
    spec: { nodeName: hostile, containers: [{ name: hostile, image: "app:1" }] },
    status: { phase: "Running", containerStatuses: [{ name: hostile, restartCount: 5, ...state }] },
  });
  const waiting = (reason: string, message: string) => ({ state: { waiting: { reason, message } } });
  const input = JSON.stringify([
    pod("1", {}, waiting("CreateContainerConfigError", `couldn't find key a in Secret shop/${hostile}`)),
    pod("2", {}, waiting("ErrImagePull", "not found")),
    pod("3", {}, { ...waiting("CrashLoopBackOff", ""), lastState: { terminated: { exitCode: 1 } } }),
    pod("4", { deletionTimestamp: creationTimestamp, finalizers: ["a"] }, { state: { terminated: { exitCode: 0 } } }),
  ]);
  const status = async (output: string) =>
    (await holdup(["status", "--from", "-", "--now", "2024-05-01T12:00:00Z", "-o", output], { input })).stdout;
  const commands = (JSON.parse(await status("json")) as MembersAnswer).members.map(
    ({ blocker }) => blocker?.command ?? "",
  );
  expect([...(await status("wide")).matchAll(/^ +\$ (.*)/gm)].map(([, line]) => line).sort()).toEqual(
    commands.toSorted(),
  );
  for (const [shell, setup] of SHELLS) {
    const runs = paste(shell, setup, commands).map(parse);
    expect(runs.map(({ words }) => words.join(" ")).sort()).toEqual([
      `describe pod ${hostile}2`,
      `describe secret ${hostile}`,
      `get pod ${hostile}4`,
      `logs ${hostile}3`,
    ]);
  }
});

test("the names that holdup wait suggests can be pasted, however narrow the terminal", () => {
  const workloads = [{ group: "", kind: "Run", name: "x $(touch y); 'z' and more" }];
  const ending = {
    target: { namespace: "shop", kind: "run", name: "x" },
    verdict: { outcome: "timeout", reason: "did not appear." },
    sighting: { freshness: answer([]), members: [] },
  } as unknown as Parameters<typeof textReport>[0];
  const model = { workloads: () => ({ workloads }) } as unknown as Parameters<typeof textReport>[1];
  const [, suggested] = /The nearest names there: (.*)\.$/m.exec(textReport(ending, model, { width: 30 })) ?? [];
  expect(paste("sh", "", [`kubectl ${suggested}`])).toEqual([["run/x $(touch y); 'z' and more"]]);
});
