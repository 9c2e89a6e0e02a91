/** ImagePullBackOff: an image that cannot be pulled. */
import { LRUCache } from "lru-cache";
import { own } from "../../model/objects.js";
import type { CulpritRef } from "../../model/blocker.js";
import type { EventRecord } from "../../resources/records.js";
import type { Cause } from "../../model/vocabulary.js";
import { kubectl } from "../support/commands.js";
import { type Pulled, suspectImages } from "../support/failed-image.js";
import { concerns, type Container, containersOf, isBeingCreated, latest, stepStart, turnOf } from "../support/pods.js";
import { aside, lastClauses, list } from "../support/prose.js";
import { hasPullError, imageIn, pullEvent, registryOf, volumePullEvent } from "../support/pulls.js";
import { culprit, type Draft, remember, type Visit } from "../support/visit.js";
import { capture, firstRow, withoutNames } from "../support/wording.js";
import { PULL_FAILURES, type PullWording } from "../wordings/images.js";
import { REGISTRY_TRAPS } from "../wordings/traps/registries.js";

type PullCause = Cause<"ImagePullBackOff">;

const BY_REASON: ReadonlyMap<string | undefined, PullCause> = new Map([
  ["InvalidImageName", "InvalidName"],
  ["ErrImageNeverPull", "NeverPull"],
  ["RegistryUnavailable", "RegistryUnreachable"],
]);

const FAILURE_REASONS = new Set(["Failed", "InspectFailed", "ErrImageNeverPull"]);

/**
 * The kubelet limits a busy pod to one warning in five minutes, so one can go unrepeated for this long and still hold.
 */
const WARNING_GAP = 3600;

const SAYS: Readonly<Record<PullCause, string>> = {
  NotFound: "the registry has no such image or tag",
  Unauthorized: "the registry wants credentials, or refuses those given",
  DeniedOrMissing: "it is private or does not exist, and the registry will not say which",
  PullSecretMissing: "its pull secret does not exist",
  RateLimited: "the registry is limiting the rate of pulls",
  RegistryUnreachable: "the node cannot reach the registry",
  Certificate: "the node does not trust the registry's certificate",
  PlatformMismatch: "it is not built for the node's platform",
  InvalidName: "that is not a valid image name",
  NeverPull: "it is not on the node, and the pod's pull policy is Never",
  DiskFull: "the node's disk is full",
  CorruptImage: "part of it is missing or damaged",
  Unknown: "",
};

interface Failure {
  readonly container: Container;
  readonly message: string;
  readonly suspects: readonly Pulled[];
}

export function imageError(visit: Visit): Draft | undefined {
  const failing: Failure[] = [];
  for (const container of containersOf(visit.pod)) {
    const message = failureOf(visit, container);
    if (message !== undefined) failing.push({ container, message, suspects: suspectsFor(visit, container, message) });
  }
  if (!failing[0]) return undefined;
  const entries = failing.map(
    ({ container: { spec }, message, suspects }) =>
      [spec.name, { image: suspects[0]?.image ?? spec.image, message }] as const,
  );
  remember(visit, { pullErrors: Object.fromEntries(entries) });
  return explain(visit, failing[0]);
}

/** The status can name the image where the most specific message, which may be an earlier one, does not. */
function suspectsFor(visit: Visit, { spec, status }: Container, message: string): readonly Pulled[] {
  const suspects = suspectImages(visit, spec, message);
  const current = status?.waiting?.message;
  return suspects.length > 1 && current ? suspectImages(visit, spec, current) : suspects;
}

/** Before 1.32 a back-off message names only the image. */
function namesNoCause(message: string): boolean {
  return /^(?:Back-off pulling image(?: "[^"]*")?)?$/.test(message);
}

/** The most specific message about the container's failed pull, if its pull has failed. */
function failureOf({ pod, events, memory }: Visit, { spec, status }: Container): string | undefined {
  const kept = own(memory?.pullErrors, spec.name);
  const isOfVolume = (image: string): boolean =>
    image !== spec.image && pod.spec.imageVolumes?.some((each) => each.image === image) === true;
  if (!hasPullError(status)) {
    // A retry can show as plain ContainerCreating, and the failure stands until a pull succeeds.
    if (!kept || !isBeingCreated(status) || pullEvent(events, spec, "Pulled")) return undefined;
    const stands = isOfVolume(kept.image) ? !volumePullEvent(events, kept.image, "Pulled") : kept.image === spec.image;
    return stands ? kept.message : undefined;
  }
  const message = status?.waiting?.message ?? "";
  const image = imageIn(message) ?? spec.image;
  // The status goes on naming a replaced image for as long as the new one is being pulled.
  const isReplaced = image !== spec.image && !isOfVolume(image);
  if (message.startsWith("Back-off") && isReplaced && pullEvent(events, spec, "Pulling")) return undefined;
  if (!namesNoCause(message)) return message;
  const remembered = kept?.image === (isOfVolume(image) ? image : spec.image) ? kept.message : undefined;
  const event = latest(events, (each) => concerns(each, spec) && isPullFailure(each, image));
  if (remembered && !namesNoCause(remembered) && !event?.message.endsWith(remembered)) return remembered;
  return event?.message ?? message;
}

function isPullFailure({ reason, message }: EventRecord, image: string): boolean {
  // Skips `Error: ...`: the bare `Error: ErrImagePull` after each failure, and failures that are not pulls.
  return FAILURE_REASONS.has(reason) && !message.startsWith("Error: ") && (imageIn(message) ?? image) === image;
}

/** Saves matching again: when a registry is down, whole workloads repeat the same message at every retry. */
const wordingCache = new LRUCache<string, { readonly row?: PullWording }>({
  max: 256,
  memoMethod: (message) => ({ row: wordingOf(message) }),
});

function wordingOf(whole: string): PullWording | undefined {
  // After the image, CRI-O tries the name as an artifact, and that second failure only follows from the first.
  const [message = ""] = whole.split("; artifact err: ", 1);
  // CRI-O lists the mirrors' failures first. Only the last one, from the registry itself, is matched.
  const mirrorsEnd = message.includes("(Mirrors also failed: ") ? message.lastIndexOf("]): ") : -1;
  return firstRow(PULL_FAILURES, withoutNames(message.slice(mirrorsEnd + 1)));
}

function titleOf({ image, volume }: Pulled): string {
  return volume === undefined ? image : `${image} of volume ${volume}`;
}

function explain(visit: Visit, { container: { spec, status }, message, suspects }: Failure): Draft {
  const { pod, now } = visit;
  const { image, volume }: Partial<Pulled> = (suspects.length === 1 && suspects[0]) || {};
  const { row } = wordingCache.memo(message);
  const matchedCause = row?.cause ?? BY_REASON.get(status?.waiting?.reason) ?? "Unknown";
  const mayLackSecret =
    matchedCause === "Unauthorized" ||
    matchedCause === "DeniedOrMissing" ||
    (matchedCause === "Unknown" && namesNoCause(message));
  const secrets = mayLackSecret ? missingSecrets(visit, status?.last?.finishedAt) : [];
  const cause = secrets.length > 0 ? "PullSecretMissing" : matchedCause;
  const says = secrets.length > 0 ? `pull secret ${list(secrets)} does not exist` : (row?.says ?? SAYS[cause]);
  return {
    type: "ImagePullBackOff",
    cause,
    container: spec.name,
    message,
    summary: `Image ${list(suspects.map(titleOf), "or")} cannot be pulled${says ? `: ${says}` : aside(namesNoCause(message) ? "" : lastClauses(message))}.`,
    hint: secrets.length > 0 ? undefined : (row?.hint ?? (image && registryHint(cause, image))),
    command: secrets.length > 0 ? kubectl("get", "secrets", "-n", pod.namespace) : undefined,
    facts: {
      image,
      volume,
      registry: cause === "InvalidName" ? undefined : image && registryOf(image),
      pullSecrets:
        /Unauthorized|Denied|Secret/.test(cause) && !pod.described
          ? pod.spec.pullSecrets.join(",") || "none"
          : undefined,
      platform: cause === "PlatformMismatch" ? platformOf(visit) : undefined,
    },
    culprits: row?.onNode
      ? culprit("node", pod.node)
      : [...secrets.flatMap((name) => culprit("secret", name, pod.namespace)), ...culpritsFor(cause, image, pod.node)],
    since: stepStart(pod, now, pod.sandboxAt, turnOf(pod, spec), status?.last?.finishedAt),
  };
}

function registryHint(cause: PullCause, image: string): string | undefined {
  return REGISTRY_TRAPS.find(({ causes, pattern }) => causes.includes(cause) && pattern.test(image))?.hint;
}

function missingSecrets({ events }: Visit, from = 0): string[] {
  const warning = latest(
    events,
    ({ reason, lastAt }) => reason === "FailedToRetrieveImagePullSecret" && lastAt >= from,
  );
  if (!warning) return [];
  // The kubelet warns at every attempt, so attempts long after the last warning had their secrets.
  const attempt = latest(events, ({ reason }) => reason === "Pulling");
  if (attempt && attempt.lastAt - warning.lastAt > WARNING_GAP) return [];
  return capture(/pull secrets \(([^()]+)\)/, warning.message)?.split(", ") ?? [];
}

function platformOf({ pod, cluster }: Visit): string | undefined {
  const labels = cluster.node(pod.node ?? "")?.labels;
  const architecture = labels?.["kubernetes.io/arch"];
  return architecture && `${labels["kubernetes.io/os"] ?? "linux"}/${architecture}`;
}

function culpritsFor(cause: PullCause, image: string | undefined, node: string | undefined): CulpritRef[] {
  switch (cause) {
    case "RateLimited":
    case "RegistryUnreachable":
    case "Certificate":
      return culprit("registry", image && registryOf(image));
    case "DiskFull":
      return culprit("node", node);
    case "PullSecretMissing":
    case "Unknown":
      return [];
    default:
      return culprit("image", image);
  }
}
