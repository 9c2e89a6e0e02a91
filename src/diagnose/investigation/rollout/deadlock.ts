/** A rollout whose new pod waits for what an old pod holds, while the old pod waits for the new one to be ready. */
import type { Blocker, Fix } from "../../../model/blocker.js";
import type { Finding } from "../../../model/diagnosis.js";
import type { Rollout } from "../../../model/rollout.js";
import type { PodRecord } from "../../../resources/records.js";
import { kubectlOn } from "../../support/commands.js";
import { list } from "../../support/prose.js";
import { rootCause } from "../../support/root-cause.js";
import { type Conclusion, type Inquiry, podOf } from "../facts.js";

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

export function rolloutDeadlock({ blocker }: Finding, inquiry: Inquiry): Conclusion | undefined {
  const { rollout, lookups, namespace } = inquiry;
  const pod = podOf(inquiry);
  const thing = contested(blocker);
  if (!rollout || !pod || !thing || rollout.kind === "StatefulSet" || rollout.deployment?.recreates) return undefined;
  const holders = blocker.blockedBy.filter(({ kind }) => kind === "Pod");
  const isOldAndStaying = (holder: PodRecord | undefined): boolean =>
    holder !== undefined &&
    holder.deletedAt === undefined &&
    holder.namespace === namespace &&
    revisionOf(holder, rollout)?.isNewest === false;
  if (holders.length === 0 || !holders.every((each) => isOldAndStaying(lookups.pod(each.namespace ?? "", each.name))))
    return undefined;
  if (!revisionOf(pod, rollout)?.isNewest || !keepsAllOldPods(rollout)) return undefined;

  const { kind, name } = rollout;
  const fix = strategyFix(rollout, thing === "volume", namespace);
  return {
    says: `That is an old pod of the same ${kind}, which the rollout keeps until this one is ready.`,
    hint: fix.summary,
    rootCause: rootCause(
      "RolloutDeadlock",
      { kind, namespace, name },
      `Pod ${list(holders.map((each) => each.name))} of the old revision holds the ${thing} that the new pod needs.`,
      { source: "spec", text: `${kind} ${name} starts a new pod before it stops an old one.` },
    ),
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
    summary: "Let the rollout stop an old pod first, with maxSurge: 0 and maxUnavailable: 1.",
    command: patch(kind === "Deployment" ? { strategy } : { updateStrategy: strategy }),
  };
}
