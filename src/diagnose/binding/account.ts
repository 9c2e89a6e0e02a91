import type { ObjectRef } from "../../model/blocker.js";
import type { ClaimRecord } from "../../resources/records.js";
import type { Draft } from "../support/visit.js";

/** Why a claim has no volume. It has no type, cause or time, so a look-up that is slow or forbidden changes none. */
export type Account = Pick<
  Draft,
  "summary" | "hint" | "message" | "command" | "rootCause" | "fix" | "blockedBy" | "facts" | "culprits"
>;

/** A claim of which enough is known to hold it against volumes. */
export type PendingClaim = ClaimRecord & { readonly request: NonNullable<ClaimRecord["request"]> };

export function isPending(claim: ClaimRecord): claim is PendingClaim {
  return claim.request !== undefined;
}

export function withAccount(draft: Draft, account: Account | undefined): Draft {
  if (!account) return draft;
  const refs = [...(draft.blockedBy ?? []), ...(account.blockedBy ?? [])];
  const blockedBy = [...new Map(refs.map((ref) => [`${ref.kind}/${ref.namespace ?? ""}/${ref.name}`, ref])).values()];
  return { ...draft, ...account, blockedBy, facts: { ...draft.facts, ...account.facts } };
}

export function claimRef({ namespace, name }: Pick<ClaimRecord, "namespace" | "name">): Required<ObjectRef> {
  return { kind: "PersistentVolumeClaim", namespace, name };
}

export function volumeRef(name: string): ObjectRef {
  return { kind: "PersistentVolume", name };
}
