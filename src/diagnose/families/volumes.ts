/** Volumes that cannot be attached or mounted on the pod's node. */
import type { ClaimRecord, EventRecord } from "../../resources/records.js";
import { BLOCKER_TYPES, type Cause } from "../../model/vocabulary.js";
import { kubectlOn } from "../support/commands.js";
import { hasRun, isNewer, latest } from "../support/pods.js";
import { aside, lastClauses, named, sentence } from "../support/prose.js";
import { type Setup, setupOf } from "../support/setup.js";
import { detailIn, mostTelling } from "../support/telling.js";
import { culprit, type Draft, type Visit } from "../support/visit.js";
import { capture, firstRow } from "../support/wording.js";
import { VOLUME_TRAPS } from "../wordings/traps/volumes.js";
import { ATTACHING, FROM_DRIVER, STEPS, VAGUE_FAILURES, VOLUME_FAILURES } from "../wordings/volumes.js";
import { explainConfig } from "./config.js";
import { attachedElsewhere, multiAttach, nodesHolding, readWriteOncePod } from "./holders.js";

const REASONS = new Set(["FailedAttachVolume", "FailedMount", "FailedMapVolume"]);

const SAYS: Readonly<Partial<Record<Cause, string>>> = {
  AttachedElsewhere: "is attached to another machine, says its storage provider",
  ClaimMissing: "has a claim that does not exist or is being deleted",
  ClaimUnbound: "has a claim that is not bound",
  VolumeMissing: "refers to a disk that does not exist",
  AttachFailed: "cannot be attached to the pod's node",
};

/** The kubelet takes these steps after the mounts, so an attempt at one shows that they succeeded. */
const LATER_STEPS = new Set(["FailedPrepareDynamicResources", "FailedCreatePodSandBox"]);

const AFTER_TIMEOUT = {
  attach:
    "The message gives no reason. Read the VolumeAttachment's status and the log of the CSI driver's controller for the first error.",
  mount:
    "The message gives no reason. Check that the volume is attached and that the node reaches its storage, then read the logs of the kubelet and the CSI driver there. With fsGroup, a volume of many files is slow to mount.",
};

interface Failure {
  readonly message: string;
  readonly attaching: boolean;
  /** The volume is attached to another node, though no message says so. */
  readonly held?: boolean;
  /** The PersistentVolume's name, or for other volumes the name in the pod. */
  readonly volume?: string;
  /** A later message about the same volume, which tells less. */
  readonly laterMessage?: string;
}

function volumeIn(message: string): string | undefined {
  return capture(/(?:for|^Failed to attach) volume "([^"]+)"/, message);
}

export function volumeError(visit: Visit): Draft | undefined {
  const { pod, cluster } = visit;
  const setup = setupOf(visit);
  if (!setup) return undefined;
  const mountedAt = latest(setup.events, ({ reason }) => LATER_STEPS.has(reason))?.lastAt;
  const events = setup.events.filter(({ lastAt }) => lastAt > (mountedAt ?? -1));
  const claims = pod.spec.claims.flatMap(({ claim }) => cluster.claim(pod.namespace, claim) ?? []);
  const explain = (failure: Failure): Draft => explainFailure(visit, setup, claims, failure);

  const reported = unresolvedFailures(visit, events, claims);
  const isVague = ({ message, volume }: Failure): boolean => !volume && VAGUE_FAILURES.test(message);
  const beforeSandbox = mountedAt === undefined && pod.sandboxAt === undefined && !pod.statuses.some(hasRun);
  const derived =
    beforeSandbox && visit.state === "Creating" ? claims.flatMap((claim) => fromAttachments(visit, claim) ?? []) : [];
  const drafts = [...reported.filter((failure) => !isVague(failure)), ...derived].map(explain);
  const detail = ({ message = "" }: Draft): number => detailIn(message);
  drafts.sort((a, b) => detail(b) - detail(a) || BLOCKER_TYPES.indexOf(a.type) - BLOCKER_TYPES.indexOf(b.type));
  // An fsGroup change causes mount timeouts. Those are left out here, and reported as SlowInit/VolumeOwnership.
  if (drafts[0] || events.some(({ reason }) => reason === "VolumePermissionChangeInProgress")) return drafts[0];
  return reported[0] && explain(reported[0]);
}

/** Each volume's most specific failure, newest first, unless a later event or attachment shows it to be resolved. */
function unresolvedFailures(visit: Visit, events: readonly EventRecord[], claims: readonly ClaimRecord[]): Failure[] {
  const byVolume = new Map<string | undefined, EventRecord[]>();
  const newestFirst = events.filter(({ reason }) => REASONS.has(reason)).sort((a, b) => (isNewer(a, b) ? -1 : 1));
  for (const event of newestFirst) {
    const volume = volumeIn(event.message);
    const newer = byVolume.get(volume) ?? [];
    if (!isOver(visit, event, volume, claims) && !newer.some((other) => hasGotPast(other, event)))
      byVolume.set(volume, [...newer, event]);
  }
  return [...byVolume].flatMap(([volume, standing]) => {
    const event = mostTelling(standing);
    const laterMessage = event === standing[0] ? undefined : standing[0]?.message;
    return event ? { volume, message: event.message, attaching: isAttaching(event), laterMessage } : [];
  });
}

/** Even a vague failure shows that the steps before its own have succeeded, and a driver's answer that the driver runs. */
function hasGotPast(later: EventRecord, earlier: EventRecord): boolean {
  if (later.lastAt <= earlier.lastAt) return false;
  const stepOf = ({ message }: EventRecord): number => STEPS.findIndex((step) => step.test(message));
  if (stepOf(earlier) >= 0 && stepOf(later) > stepOf(earlier)) return true;
  return later.message.includes("rpc error") && firstRow(VOLUME_FAILURES, earlier.message)?.cause === "DriverMissing";
}

function isAttaching({ reason, message }: EventRecord): boolean {
  return reason === "FailedAttachVolume" || ATTACHING.test(message);
}

function isOver(visit: Visit, event: EventRecord, volume: string | undefined, claims: readonly ClaimRecord[]): boolean {
  const { pod, cluster, events } = visit;
  const later = events.filter(({ lastAt }) => lastAt >= event.lastAt);
  const attached = later.filter(({ reason }) => reason === "SuccessfulAttachVolume");
  if (!volume) return attached.length > 0 && VAGUE_FAILURES.test(event.message);
  if (!isAttaching(event))
    return hasMounted(
      visit,
      volume,
      claims,
      later.filter(({ lastAt }) => lastAt > event.lastAt),
    );
  if (attached.some(({ message }) => volumeIn(message) === volume)) return true;
  const localAttachment = cluster.attachments(volume).find(({ node }) => node === pod.node);
  // The controller asks for an attachment only once the volume has left its old node.
  const claim = claims.find((each) => each.volume === volume);
  const freed = localAttachment !== undefined && nodesHolding(visit, claim).length === 0;
  return (
    localAttachment?.attached === true || (freed && firstRow(VOLUME_FAILURES, event.message)?.cause === "MultiAttach")
  );
}

/** The kubelet's periodic timeout lists what is still not mounted, by the volumes' names in the pod. */
function hasMounted(
  { pod }: Visit,
  volume: string,
  claims: readonly ClaimRecord[],
  later: readonly EventRecord[],
): boolean {
  const timeout = latest(later, ({ message }) => message.includes("unmounted volumes=["));
  const unmounted = capture(/unmounted volumes=\[([^[\]]*)\]/, timeout?.message ?? "")?.split(" ");
  if (!unmounted || unmounted.includes(volume)) return false;
  // A claim that is not in view may be bound to any volume.
  const mayBeBoundToVolume = (claim: string): boolean =>
    (claims.find(({ name }) => name === claim)?.volume ?? volume) === volume;
  return !pod.spec.claims.some((each) => unmounted.includes(each.volume) && mayBeBoundToVolume(each.claim));
}

/** What the attachments show, for when the event has expired: Multi-Attach is reported only once. */
function fromAttachments(visit: Visit, claim: ClaimRecord): Failure | undefined {
  const { volume, accessModes } = claim;
  if (!volume) return undefined;
  const localAttachment = visit.cluster.attachments(volume).find(({ node }) => node === visit.pod.node);
  if (localAttachment)
    return !localAttachment.attached && localAttachment.attachError
      ? { volume, message: localAttachment.attachError, attaching: true }
      : undefined;
  const shareable = accessModes.some((mode) => mode.endsWith("Many"));
  return !shareable && nodesHolding(visit, claim).length > 0
    ? { volume, message: "", attaching: true, held: true }
    : undefined;
}

function explainFailure(visit: Visit, { since }: Setup, claims: readonly ClaimRecord[], failure: Failure): Draft {
  const { pod, cluster } = visit;
  const { message, attaching, volume, laterMessage } = failure;
  const claim = volume === undefined ? undefined : claims.find((each) => each.volume === volume);
  const title = claim?.name ?? volume ?? capture(/unmounted volumes=\[([^\s[\]]+)/, message);
  const config = attaching ? undefined : explainConfig(message, named("volume", title), pod.namespace);
  const fromDriver = FROM_DRIVER.test(message);
  if (config && !fromDriver) return { ...config, message, facts: { ...config.facts, volume }, since };
  if (config?.cause === "SecretMissing" || config?.cause === "ConfigMapMissing") {
    // A driver's configuration can be in any namespace, so it is neither named nor blamed as the pod's.
    const noun = config.cause === "SecretMissing" ? "Secret" : "ConfigMap";
    const summary = `The driver of ${named("volume", title)} needs a ${noun} that does not exist.`;
    const hint = `Create the ${noun} that the message names, in the namespace where the driver looks for it.`;
    return { type: "ConfigError", cause: config.cause, message, summary, hint, facts: { volume }, since };
  }

  const rows = VOLUME_FAILURES.filter(
    (row) => !(attaching ? row.mountOnly : row.attachOnly) && !(fromDriver && row.notFromDriver),
  );
  const row = firstRow(rows, message);
  if (failure.held || row?.cause === "MultiAttach") return multiAttach(visit, title, claim, message, since);
  if (row?.cause === "ReadWriteOncePod") return readWriteOncePod(visit, message, since);
  const verdict = row ?? ({ type: "VolumeUnavailable", cause: attaching ? "AttachFailed" : "MountFailed" } as const);
  const driver =
    capture(/driver name (\S+) not found|does not contain driver (\S+)|external-attacher of (\S+) CSI/, message) ??
    (volume && cluster.attachments(volume)[0]?.driver);
  const lacksDriver = verdict.cause === "DriverMissing";
  const says = lacksDriver
    ? `needs ${named("storage driver", driver)}, which is not running on the pod's node`
    : (SAYS[verdict.cause] ?? "cannot be mounted");
  const isGeneral = verdict.cause === "AttachFailed" || verdict.cause === "MountFailed";
  const known = (isGeneral ? firstRow(VOLUME_TRAPS, message) : undefined) ?? row;
  const { why, hint } = known ? { why: known.says ? `: ${known.says}` : "", hint: known.hint } : unrecognised(failure);
  return {
    ...verdict,
    message,
    hint,
    summary: sentence(`${named("volume", title)} ${says}${why}`),
    command: lacksDriver ? kubectlOn(["describe", "csinode"], [pod.node ?? ""]) : undefined,
    facts: { claim: claim?.name, volume: volume ?? title, driver, laterMessage },
    culprits: lacksDriver ? culprit("driver", driver) : culprit("claim", claim?.name, pod.namespace),
    since,
    ...(verdict.cause === "AttachedElsewhere" && claim && attachedElsewhere(visit, claim, message)),
  };
}

function unrecognised({ message, attaching }: Failure): { why: string; hint?: string } {
  return VAGUE_FAILURES.test(message)
    ? { why: aside("it timed out"), hint: AFTER_TIMEOUT[attaching ? "attach" : "mount"] }
    : { why: aside(lastClauses(message)) };
}
