/** How a sentence names an object that may be in another namespace, so that a reader's view can leave it out. */
import type { ObjectRef } from "../model/blocker.js";

/** `Deployment ml/hog`. Whatever is mentioned must also be in the blocker's `blockedBy`. */
export function mention({ kind, namespace, name }: Required<ObjectRef>): string {
  return `${kind} ${namespace}/${name}`;
}
