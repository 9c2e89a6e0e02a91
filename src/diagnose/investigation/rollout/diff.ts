/** What differs between two templates, which of that bears on a blocker, and how to say it. */
import type { Blocker, ChangedField } from "../../../model/blocker.js";
import { own } from "../../../model/objects.js";
import type { Labels } from "../../../model/values.js";
import { type BlockerType, NOT_SHOWN } from "../../../model/vocabulary.js";
import { WITHHELD } from "../../../resources/shared/template.js";
import { list } from "../../support/prose.js";

const RESTART = "metadata.annotations[kubectl.kubernetes.io/restartedAt]";
const CONTAINER = /^(?:initC|c)ontainers\[([^\]]*)\]\.?/;

const PLACEMENT =
  /^(?:nodeSelector|nodeName|affinity|tolerations|topologySpreadConstraints|priorityClassName|schedulerName)/;
const VOLUMES = /^volumes\[|^securityContext\.fsGroup|\.volumeMounts\[/;

/** The fields that can lead to each type of blocker. A whole container that was added always can. */
const BEARS_ON: Readonly<Partial<Record<BlockerType, RegExp>>> = {
  ImagePullBackOff: /\]\.image(?:PullPolicy)?$|^imagePullSecrets|^serviceAccountName/,
  ConfigError: /\]\.env(?:From)?\[\S*(?:Ref\.|\]$)|^volumes\[|securityContext\.runAs/,
  Unschedulable: new RegExp(
    `${PLACEMENT.source}|\\.resources\\.|\\.ports\\[|^volumes\\[|^(?:hostNetwork|runtimeClassName|resourceClaims)`,
  ),
  NodeRejected: /\.resources\.|^nodeName|^volumes\[/,
  PVInUse: VOLUMES,
  VolumeUnavailable: VOLUMES,
  SandboxError: /^(?:runtimeClassName|hostNetwork|securityContext)|\.resources\.|^metadata\.annotations/,
};
const BY_CAUSE: Readonly<Record<string, RegExp>> = {
  OOMKilled: /\.resources\.\w+\.memory$|\]\.(?:image$|env|command|args)/,
  QuotaExceeded: /\.resources\./,
  QuotaNeedsResources: /\.resources\./,
  LimitRange: /\.resources\./,
  ServiceAccountMissing: /^serviceAccountName/,
  PriorityClassMissing: /^priorityClassName/,
  RuntimeClassMissing: /^runtimeClassName/,
  RunAsNonRoot: /securityContext\.runAs|\]\.image$/,
  PodSecurity: /securityContext|^host|^volumes\[|\.ports\[/,
};
/** These have their cause outside the pod, whatever a revision changed. */
const OUTSIDE =
  /^(?:WebhookUnavailable|NoPodCreated|Forbidden|NodeNotReady|RuntimeDown|AddressesExhausted|NoScheduler|NoNodes|RateLimited|ReadinessGate|ContainerCreating)$/;

export function differences(before: Labels, after: Labels): ChangedField[] {
  const shown = (value: string | undefined): string | null =>
    value?.startsWith(WITHHELD) ? NOT_SHOWN : (value ?? null);
  const paths = [...new Set([...Object.keys(before), ...Object.keys(after)])].filter(
    (path) => own(before, path) !== own(after, path),
  );
  // An item that was added or removed stands for all of its fields.
  const items = paths.filter((path) => path.endsWith("]") && !(path in before && path in after));
  return paths
    .filter((path) => !items.some((item) => path.startsWith(`${item}.`)))
    .sort()
    .map((path) => ({ path, before: shown(own(before, path)), after: shown(own(after, path)) }));
}

export function isOnlyRestart(fields: readonly ChangedField[]): boolean {
  return fields.length > 0 && fields.every(({ path }) => path === RESTART);
}

export function bearsOn({ type, cause, container }: Blocker, { path, after }: ChangedField): boolean {
  if (path === RESTART || OUTSIDE.test(cause) || type === "TerminationBlocked" || type === "Gated") return false;
  const [prefix, name] = CONTAINER.exec(path) ?? [];
  if (prefix === path) return after !== null;
  const isOfAnother = name !== undefined && container !== null && name !== container;
  const pattern = own(BY_CAUSE, cause) ?? BEARS_ON[type];
  if (pattern) return !isOfAnother && pattern.test(path);
  // A program can be broken by nearly anything in its pod, but not by where that may run.
  return type === "CreateRejected" || !(PLACEMENT.test(path) || path.startsWith("metadata.labels"));
}

function nameOf(path: string): string {
  const [prefix = "", container] = CONTAINER.exec(path) ?? [];
  if (prefix === path) return `container ${container ?? ""}`;
  return path
    .slice(prefix.length)
    .replace(/^resources\.(limit|request)s\.(.+)/, "the $2 $1")
    .replace(/^(image|command|args)$/, "the $1")
    .replace(/^metadata\.(annotation|label)s\[(.*)\]$/, "$1 $2")
    .replace(/^env\[([^\]]*)\].*/, "env $1")
    .replace(/^volumes\[([^\]]*)\]$/, "volume $1");
}

/** `changed the memory limit from 256Mi to 20Mi and added env MODE`. */
export function inWords(fields: readonly ChangedField[]): string {
  const phrases = fields.map(({ path, before, after }) => {
    const name = nameOf(path);
    if (after === null) return `removed ${name}`;
    if (after === NOT_SHOWN || before === NOT_SHOWN) return `${before === null ? "added" : "changed"} ${name}`;
    return before === null ? `set ${name} to ${after}` : `changed ${name} from ${before} to ${after}`;
  });
  return list([...new Set(phrases)], "and", 2);
}
