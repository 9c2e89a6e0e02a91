/** Decides which members are worth the requests that a root cause can take. */
import { investigate } from "../diagnose/index.js";
import type { Diagnosis, Finding } from "../model/diagnosis.js";
import { own } from "../model/objects.js";
import type { Read } from "../resources/excerpts/index.js";
import { share, shareText } from "../resources/shared/share.js";
import { jobEnding } from "../workloads/controllers/job.js";
import type { Context } from "./context.js";
import type { MemberEntry, WorkloadEntry } from "./entries.js";
import type { EvidenceLister } from "./evidence-lister.js";
import { showsReady } from "./members/spell.js";
import { Rank } from "./ranking.js";
import { topics } from "./topics.js";

export interface Case {
  readonly subject: MemberEntry["subject"];
  readonly workload: WorkloadEntry;
  readonly controllerUid: string | undefined;
  readonly wasReady: boolean;
  readonly rollouts: WorkloadEntry["rollouts"];
}

function isWorthIt({ settings, owners, backends }: Context, lister: EvidenceLister, of: Case): boolean {
  const { subject, workload, controllerUid } = of;
  const controller = owners.controller(controllerUid);
  const ending = controller?.type === "controller" && controller.job && jobEnding(controller);
  // The failed attempts of a Job that went on to succeed hold nothing up.
  if (ending && !ending.error) return false;
  const { focus, selector } = settings;
  const isAskedAbout =
    focus === undefined || [workload.name, subject.name, controller?.name, controller?.owner?.name].includes(focus);
  if (isAskedAbout && selector?.(subject.labels) !== false) return true;
  lister.note(topics.followedServices(workload.namespace));
  return backends.isNeeded(workload.namespace, subject.labels);
}

/** The pods of a workload mostly fail alike, and the sentences are the larger part of what each one costs. */
function shared(finding: Finding): Finding {
  const { summary, blocker } = finding;
  const { hint, rootCause, change } = blocker;
  return {
    ...finding,
    summary: shareText(summary),
    blocker: {
      ...blocker,
      hint: shareText(hint),
      rootCause: rootCause && share(rootCause),
      change: change && share(change),
    },
  };
}

/** Adds to a diagnosis what evidence on demand shows. Its clocks stay as they are. */
export function investigated(diagnosis: Diagnosis, context: Context, lookups: EvidenceLister, of: Case): Diagnosis {
  const { finding, lastCrash } = diagnosis;
  if (!(finding ?? lastCrash) || !isWorthIt(context, lookups, of)) return diagnosis;
  const { subject, workload, controllerUid = "" } = of;
  const inquiry = {
    subject,
    namespace: workload.namespace,
    workload: workload.ref,
    lookups,
    wasReady: of.wasReady || showsReady(diagnosis.state),
    rollout: own(of.rollouts, controllerUid),
    troubleSince: workload.rank <= Rank.Blocked ? workload.since : undefined,
    watchedSince: context.clock.watchedSince(workload.namespace),
  };
  const deepened = (each: Finding | undefined): Finding | undefined =>
    each && !each.inherited ? shared(investigate(each, inquiry)) : each;
  return { ...diagnosis, finding: deepened(finding), lastCrash: deepened(lastCrash) };
}

export function readsOf({ reads }: EvidenceLister, urgent: boolean): Read[] | undefined {
  return reads?.map((read) => Object.assign(read, { urgent }));
}
