/** Takes out of an answer what it says of objects in namespaces that the asker may not see. */
import type { Member, Workload } from "../model/answers.js";
import type { Blocker, ObjectRef } from "../model/blocker.js";
import type { Filter } from "../model/queries.js";
import { REASONS } from "../model/vocabulary.js";
import { namedBy, withoutMentions } from "../text/mentions.js";

type Visible = NonNullable<Filter["visible"]>;

const NAMESPACE_FLAG = /\s(?:-n|--namespace)[ =]'?([a-z0-9-]+)/g;

export function maySee({ namespace }: Pick<ObjectRef, "namespace">, visible: Filter["visible"]): boolean {
  return namespace === undefined || (visible?.has(namespace) ?? true);
}

/**
 * A command with a name taken out would not run, so one that reaches into another namespace is left out whole.
 * One that only looks at the control plane is the same on every cluster, and gives nothing away.
 */
function staysInside(command: string, named: readonly ObjectRef[], visible: Visible): boolean {
  const isGeneric = (namespace?: string): boolean =>
    namespace === "kube-system" && !named.some((object) => object.namespace === namespace);
  return [...command.matchAll(NAMESPACE_FLAG)].every(
    ([, namespace]) => maySee({ namespace }, visible) || isGeneric(namespace),
  );
}

const isDependency = (reason: string): boolean => REASONS.Dependencies.some((each) => each === reason);

function censorBlocker(blocker: Blocker, visible: Visible): Blocker {
  const { type, cause, container, command, rootCause, change, fix } = blocker;
  const named = namedBy(blocker);
  const censor = (text: string): string => withoutMentions(text, named, visible);
  // Nothing is spread, so that a new field does not compile until it has been considered here.
  return {
    type,
    cause,
    container,
    message: censor(blocker.message),
    hint: censor(blocker.hint),
    command: staysInside(command, named, visible) ? command : "",
    blockedBy: blocker.blockedBy.filter((object) => maySee(object, visible)),
    facts: Object.fromEntries(
      Object.entries(blocker.facts).map(([key, value]) => [key, typeof value === "string" ? censor(value) : value]),
    ),
    details: blocker.details.map(({ cause, message, nodes }) => ({ cause, message: censor(message), nodes })),
    rootCause: rootCause && {
      reason: rootCause.reason,
      object: rootCause.object && maySee(rootCause.object, visible) ? rootCause.object : null,
      evidence: rootCause.evidence.flatMap(({ source, text }) =>
        // What is wrong behind another namespace's Service is for that namespace's readers.
        isDependency(rootCause.reason) && source === "cluster" && censor(text) !== text
          ? []
          : { source, text: censor(text) },
      ),
    },
    change,
    fix: fix && {
      summary: censor(fix.summary),
      command: fix.command !== null && staysInside(fix.command, named, visible) ? fix.command : null,
    },
  };
}

export function censorMember<T extends Member>(member: T, visible: Filter["visible"]): T {
  const { blocker, summary, schedulingErrorMessage } = member;
  if (!visible || !blocker) return member;
  const censor = (text: string): string => withoutMentions(text, namedBy(blocker), visible);
  return {
    ...member,
    summary: censor(summary),
    blocker: censorBlocker(blocker, visible),
    schedulingErrorMessage: schedulingErrorMessage && censor(schedulingErrorMessage),
  };
}

/** `named` are the objects that the member's summary inside the workload's may name. */
export function censorWorkload(workload: Workload, named: readonly ObjectRef[], visible: Filter["visible"]): Workload {
  if (!visible) return workload;
  const { summary, failure } = workload;
  return {
    ...workload,
    summary: withoutMentions(summary, [...named, ...namedBy(failure?.blockers[0])], visible),
    failure: failure && {
      ...failure,
      blockers: failure.blockers.map((each) => ({
        ...censorBlocker(each, visible),
        summary: withoutMentions(each.summary, namedBy(each), visible),
        members: each.members,
      })),
    },
  };
}
