/** A culprit as one piece of text: `KIND/NAME`, where `NAME` is as in the metrics' `culprit` label. */
import type { CulpritRef } from "../model/blocker.js";
import type { CulpritName } from "../model/queries.js";
import { CULPRIT_KINDS } from "../model/vocabulary.js";
import { choose, quoted } from "./choices.js";

export function culpritText({ kind, namespace, name }: CulpritName & { readonly namespace?: string | null }): string {
  return namespace ? `${kind}/${namespace}/${name}` : `${kind}/${name}`;
}

/** Only the first slash divides, since images and taints have slashes of their own. */
export function parseCulprit(text: string): CulpritName {
  const [, kind, name] = /^([^/]+)\/(.+)$/s.exec(text.trim()) ?? [];
  if (!kind || !name) throw new Error(`${quoted(text)} is not KIND/NAME, such as node/worker-1 or secret/shop/login`);
  return { kind: choose(kind, CULPRIT_KINDS), name };
}

/** A name that leaves the namespace out matches in every namespace. */
export function isCulprit(asked: CulpritName, { kind, namespace, name }: CulpritRef): boolean {
  return asked.kind === kind && (asked.name === name || (!!namespace && asked.name === `${namespace}/${name}`));
}
