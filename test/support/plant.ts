// Made-up explanations on real findings, so that what shows them is tested apart from what works them out.
import { onTestFinished, vi } from "vitest";
import * as diagnose from "../../src/diagnose/index.js";
import { diagnosePod } from "../../src/diagnose/pod.js";
import type { Blocker } from "../../src/model/blocker.js";
import type { Finding } from "../../src/model/diagnosis.js";
import type { RootCauseReason } from "../../src/model/vocabulary.js";

export type Planted = Partial<Blocker> & Partial<Pick<Finding, "summary" | "culprits">>;

/** Until the test ends, the findings of the pods with these names get these parts. */
export function plant(byPod: Record<string, Planted>): void {
  const spy = vi.spyOn(diagnose, "diagnosePod").mockImplementation((facts, now) => {
    const diagnosis = diagnosePod(facts, now);
    const { finding } = diagnosis;
    if (!finding) return diagnosis;
    const { summary = finding.summary, culprits = finding.culprits, ...parts } = byPod[facts.pod.name] ?? {};
    return { ...diagnosis, finding: { ...finding, summary, culprits, blocker: { ...finding.blocker, ...parts } } };
  });
  onTestFinished(() => spy.mockRestore());
}

export const because = (reason: RootCauseReason, ...evidence: string[]): Planted => ({
  summary: `Because of ${reason}.`,
  rootCause: { reason, object: null, evidence: evidence.map((text) => ({ source: "cluster", text })) },
});
