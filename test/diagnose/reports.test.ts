// Messages from public bug reports, manuals and troubleshooting notes, with names replaced and model-labelled answers.
// fixtures/ has one file for each subject, sorted by answer.
import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { type Report, verdictOn } from "./messages.js";

interface LabelledReport extends Report {
  /** The right answers, as `TYPE/CAUSE`. There are several where more than one is defensible. */
  expect: string[];
  /** Why no cause fits this message for certain, so that `Unknown` passes too. It is not scored as right. */
  mayBeUnknown?: string;
  /** The address that the message was copied from, where that was kept. */
  source?: string;
}

const FIXTURES = new URL("fixtures/", import.meta.url);

const subjects = readdirSync(FIXTURES)
  .filter((file) => file.endsWith(".jsonl"))
  .map((file) => ({
    file,
    reports: readFileSync(new URL(file, FIXTURES), "utf8")
      .trim()
      .split("\n")
      .map((text, index) => ({ ...(JSON.parse(text) as LabelledReport), line: index + 1 })),
  }));

describe.each(subjects)("$file", ({ reports }) => {
  test.each(reports)("line $line: $expect", (report) => {
    const unknown = report.mayBeUnknown ? report.expect.map((answer) => answer.replace(/\/\w+$/, "/Unknown")) : [];
    expect(verdictOn(report), report.message).toBeOneOf([...report.expect, ...unknown]);
  });
});

/** The columns of the table in the docs: messages, right with a cause, right as `Unknown`, and missed. */
function score(reports: readonly LabelledReport[]): number[] {
  const right = reports.flatMap((report) => report.expect.find((answer) => answer === verdictOn(report)) ?? []);
  const unknown = right.filter((answer) => answer.endsWith("/Unknown")).length;
  return [reports.length, right.length - unknown, unknown, reports.length - right.length];
}

test("docs/blockers.md gives the score of each file, and of all", () => {
  const page = readFileSync(new URL("../../docs/blockers.md", import.meta.url), "utf8");
  const documented = [...page.matchAll(/^\| (?:`(\S+\.jsonl)`|All) +\|(.+)\|$/gm)].map(([, file = "all", cells]) => [
    file,
    cells!.split("|").map(Number),
  ]);
  expect(Object.fromEntries(documented)).toEqual({
    ...Object.fromEntries(subjects.map(({ file, reports }) => [file, score(reports)])),
    all: score(subjects.flatMap(({ reports }) => reports)),
  });
});
