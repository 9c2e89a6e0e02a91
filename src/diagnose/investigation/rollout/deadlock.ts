/** A rollout whose new pod waits for what an old pod holds, while the old pod waits for the new one to be ready. */
import type { Blocker, Fix, ObjectRef } from "../../../model/blocker.js";
import type { Finding } from "../../../model/diagnosis.js";
import { own } from "../../../model/objects.js";
import type { Rollout } from "../../../model/rollout.js";
import { isProgramsOwn } from "../../../model/vocabulary.js";
import type { PodRecord } from "../../../resources/records.js";
import { milliValue } from "../../../text/quantity.js";
import { kubectlOn } from "../../support/commands.js";
import { overagesIn } from "../../support/overages.js";
import { list } from "../../support/prose.js";
import { rootCause } from "../../support/root-cause.js";
import { type Conclusion, type Inquiry, podOf } from "../facts.js";
import type { Comparison } from "./comparison.js";
import { differences } from "./diff.js";

function contested({ type, rootCause }: Blocker): "volume" | "host port" | "place" | undefined {
  if (type === "PVInUse") return "volume";
  if (rootCause?.reason === "HostPortHeld") return "host port";
  return rootCause?.reason === "AntiAffinity" ? "place" : undefined;
}

function revisionOf({ owner, labels }: PodRecord, { revisions }: Rollout): Rollout["revisions"][number] | undefined {
  return revisions.find(({ id, replicaSet }) =>
    replicaSet ? replicaSet.uid === owner?.uid : id === labels["controller-revision-hash"],
  );
}

/** A rollout that may take a pod down has done so by the time its first new pod is refused. */
function keepsAllOldPods({ kind, revisions, replicas }: Rollout): boolean {
  const wanted = revisions.reduce(
    (sum, { isNewest, replicaSet }) => sum + (isNewest ? 0 : (replicaSet?.wanted ?? 0)),
    0,
  );
  return kind === "DaemonSet" || wanted >= replicas;
}

/** What the old pods hold, and how to say so. */
interface Hold {
  readonly isVolume: boolean;
  readonly says: string;
  readonly evidence: string;
}

/** Kubernetes names the pods that hold it. */
function namedHold({ blocker }: Finding, inquiry: Inquiry, rollout: Rollout): Hold | undefined {
  const pod = podOf(inquiry);
  const thing = contested(blocker);
  if (!pod || !thing || !revisionOf(pod, rollout)?.isNewest) return undefined;
  const holders = blocker.blockedBy.filter(({ kind }) => kind === "Pod");
  const isOldAndStaying = ({ namespace = "", name }: ObjectRef): boolean => {
    const holder = namespace === inquiry.namespace ? inquiry.lookups.pod(namespace, name) : undefined;
    return holder !== undefined && holder.deletedAt === undefined && revisionOf(holder, rollout)?.isNewest === false;
  };
  if (holders.length === 0 || !holders.every(isOldAndStaying)) return undefined;
  return {
    isVolume: thing === "volume",
    says: `That is an old pod of the same ${rollout.kind}, which the rollout keeps until this one is ready.`,
    evidence: `Pod ${list(holders.map(({ name }) => name))} of the old revision holds the ${thing} that the new pod needs.`,
  };
}

/** How databases and queues say that another process has their files. */
const LOCKED = /\b(?:lock|locks|locked|lockfile|flock|DBPathInUse)\b/i;
const SHARED_STORAGE = /^volumes\[[^\]]*\]\.(?:persistentVolumeClaim\.claimName|hostPath\.path|nfs\.server)$/;

function lockHold({ blocker }: Finding, { before, after, oldReady }: Comparison): Hold | undefined {
  const [words] =
    blocker.rootCause?.reason === "ProgramError" && blocker.cause === "Exited" ? blocker.rootCause.evidence : [];
  const isShared = Object.keys(after).some((path) => SHARED_STORAGE.test(path) && own(before, path) === after[path]);
  if (!LOCKED.test(words?.text ?? "") || !isShared || oldReady === 0) return undefined;
  return {
    isVolume: true,
    says: "It finds its files locked, and an old pod has the same volume, which the rollout keeps until this one is ready.",
    evidence: "The old revision still runs, with the same volume.",
  };
}

/** A new pod that asks for no more than an old one fits as soon as that has gone. */
function quotaHold({ blocker }: Finding, { before, after, oldReady }: Comparison): Hold | undefined {
  const { cause, facts, rootCause } = blocker;
  if (cause !== "QuotaExceeded" || rootCause || oldReady === 0 || facts.requested === undefined) return undefined;
  const overages = overagesIn(String(facts.requested), String(facts.used), String(facts.limited));
  const isWithin = overages.every(({ used, limited }) => (milliValue(used) ?? 1n) <= (milliValue(limited) ?? 0n));
  const asksAlike = differences(before, after).every(
    ({ path }) => !/\.resources\.|^\w*ontainers\[[^\]]*\]$/.test(path),
  );
  if (!isWithin || !asksAlike) return undefined;
  return {
    isVolume: false,
    says: "The quota has no room for a pod beside the old ones, which the rollout keeps until a new one is ready.",
    evidence: `Quota ${String(facts.quota)} would have room once an old pod has gone.`,
  };
}

export function rolloutDeadlock(
  finding: Finding,
  comparison: Comparison | undefined,
  inquiry: Inquiry,
): Conclusion | undefined {
  const { rollout, namespace } = inquiry;
  if (!rollout || rollout.kind === "StatefulSet" || rollout.deployment?.recreates || !keepsAllOldPods(rollout))
    return undefined;
  const { kind, name } = rollout;
  const compared = kind === "Deployment" ? comparison : undefined;
  const hold =
    namedHold(finding, inquiry, rollout) ?? (compared && (lockHold(finding, compared) ?? quotaHold(finding, compared)));
  if (!hold) return undefined;
  const fix = strategyFix(rollout, hold.isVolume, namespace);
  const words = finding.blocker.rootCause?.evidence.filter(({ source }) => isProgramsOwn(source)) ?? [];
  const strategy = { source: "spec", text: `${kind} ${name} starts a new pod before it stops an old one.` } as const;
  return {
    says: hold.says,
    hint: fix.summary,
    rootCause: rootCause("RolloutDeadlock", { kind, namespace, name }, ...words, hold.evidence, strategy),
    fix,
  };
}

function strategyFix({ kind, name, replicas, isOwned }: Rollout, isVolume: boolean, namespace: string): Fix {
  const patch = (spec: object): string | null =>
    isOwned
      ? null
      : kubectlOn(
          ["patch", kind.toLowerCase()],
          [name],
          "-n",
          namespace,
          "--type",
          "merge",
          "-p",
          JSON.stringify({ spec }),
        );
  if (isVolume && kind === "Deployment") {
    const summary = "Use the Recreate strategy, which stops the old pod first. Each rollout then has a short outage.";
    return { summary, command: replicas === 1 ? patch({ strategy: { type: "Recreate", rollingUpdate: null } }) : null };
  }
  const strategy = { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } };
  return {
    summary: `Let the rollout stop an old pod first, with maxSurge: 0 and maxUnavailable: 1.${kind === "Deployment" && replicas === 1 ? " Each rollout then has a short outage." : ""}`,
    command: patch(kind === "Deployment" ? { strategy } : { updateStrategy: strategy }),
  };
}
