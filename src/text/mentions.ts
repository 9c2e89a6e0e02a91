/** How a sentence names an object that may be in another namespace, so that a reader's view can leave it out. */
import type { Blocker, ObjectRef } from "../model/blocker.js";

/**
 * Any other kind reads as "workload": an annotation can make a kind anything, so it may say as much as a name does.
 * Text such as `Taint dedicated/x` has the form of a mention, so only these kinds make one by their form alone.
 */
const WELL_KNOWN: ReadonlySet<string> = new Set([
  "Pod",
  "Deployment",
  "ReplicaSet",
  "ReplicationController",
  "StatefulSet",
  "DaemonSet",
  "Job",
  "CronJob",
  "PersistentVolumeClaim",
  "ResourceQuota",
  "Service",
]);

const LETTER = String.raw`\p{L}\p{N}_\-`;
const NOT_IN_A_WORD = new RegExp(String.raw`[^${LETTER}.]|\.$`, "gu");
/** `namespace/name`, with the word before it. A name ends before a full stop, and may have been cut short. */
const PATH = new RegExp(
  String.raw`(?<![${LETTER}.])(?:([${LETTER}.]+) )?([a-z0-9-]+)/((?:[${LETTER}.]*[${LETTER}])?)`,
  "gu",
);

/** A kind or name from an annotation can hold spaces, quotes or slashes, which would hide where a mention ends. */
function word(text: string): string {
  return text.replace(NOT_IN_A_WORD, "_") || "_";
}

/** `Deployment ml/hog`. Whatever is mentioned must also be in the blocker's `blockedBy`, which has its exact name. */
export function mention({ kind, namespace, name }: Required<ObjectRef>): string {
  return `${word(kind)} ${namespace}/${word(name)}`;
}

/** The objects that a blocker, and the summary that goes with it, may mention. */
export function namedBy(blocker: Blocker | null | undefined): readonly ObjectRef[] {
  const root = blocker?.rootCause?.object;
  return root ? [...blocker.blockedBy, root] : (blocker?.blockedBy ?? []);
}

function anonymous(kind: string, before: string): string {
  const article = before === "" || /[.!?] $/.test(before) ? "A" : "a";
  return `${article} ${WELL_KNOWN.has(kind) ? kind : "workload"} in another namespace`;
}

/**
 * Replaces each mention of a namespace that is not `visible`. `objects` are those that the text may mention. They are
 * also found without their kind, as Kubernetes writes them, and with the kind in lower case, as inside a sentence.
 */
export function withoutMentions(text: string, objects: readonly ObjectRef[], visible: ReadonlySet<string>): string {
  if (!text.includes("/")) return text;
  const replaced = text.replace(
    PATH,
    (whole, lead: string | undefined, namespace: string, name: string, at: number) => {
      if (visible.has(namespace)) return whole;
      const before = text.slice(Math.max(0, at - 2), at);
      if (lead !== undefined && WELL_KNOWN.has(lead)) return anonymous(lead, before);
      const there = objects.filter((each) => each.namespace === namespace);
      const ofKind = there.find(({ kind }) => word(kind).toLowerCase() === lead?.toLowerCase());
      if (ofKind) return anonymous(ofKind.kind, before);
      const ofName = there.find((each) => word(each.name) === name);
      if (!ofName) return whole;
      return lead === undefined ? anonymous(ofName.kind, before) : `${lead} ${anonymous(ofName.kind, `${lead} `)}`;
    },
  );
  // A pod and its workload need the words only once.
  return replaced.replace(/ in another namespace(?= of a \w+ in another namespace)/g, "");
}
