/** How to go back to an earlier revision. */
import type { ChangedField, Fix } from "../../../model/blocker.js";
import { kubectlOn } from "../../support/commands.js";
import type { Comparison } from "./comparison.js";

const byHand = (summary: string): Fix => ({ summary, command: null });

/** Charts put a checksum of their ConfigMaps into an annotation, so that a change of those makes a new revision. */
const isChecksum = ({ path }: ChangedField): boolean =>
  path.startsWith("metadata.annotations") && /checksum|hash/i.test(path);

export function undo({ baseline, rollout }: Comparison, suspects: readonly ChangedField[], namespace: string): Fix {
  const { kind, name, isOwned, isPaused, updatesOnDelete, statefulSet } = rollout;
  const number = String(baseline.entry.number);
  if (isOwned)
    return byHand(
      `Take the change back in the resource that owns ${kind} ${name}, whose operator would undo a rollback.`,
    );
  if (suspects.every(isChecksum))
    return byHand(
      "The annotation stands for a ConfigMap or Secret that changed. Take that change back: a rollback of the template would not.",
    );
  const goBack = baseline.isProven ? `Go back to revision ${number}` : `If revision ${number} ran well, go back to it`;
  const command = kubectlOn(
    ["rollout", "undo"],
    [`${kind.toLowerCase()}/${name}`],
    "-n",
    namespace,
    "--to-revision",
    number,
  );
  if (isPaused)
    return byHand(
      `${goBack} with: ${command}. kubectl refuses that while the Deployment is paused, so resume it just before.`,
    );
  if (updatesOnDelete || statefulSet?.ordered === true)
    return byHand(`${goBack} with: ${command}. Then delete the pod, which the ${kind} does not replace by itself.`);
  return { summary: `${goBack}.`, command };
}
