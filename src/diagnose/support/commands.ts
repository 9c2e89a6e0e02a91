/** Read-only next steps. Names come from the cluster, so every word is quoted for the shell. */
import type { Identity } from "../../model/values.js";
import { shellWord } from "../../text/shell.js";

type Named = Pick<Identity, "namespace" | "name">;

/** A name may stand here only as a flag's value. For a command about named objects, use `kubectlOn`. */
export function kubectl(...words: readonly string[]): string {
  return ["kubectl", ...words.map(shellWord)].join(" ");
}

/** Quotes do not stop kubectl from taking a name such as `--server=...` for a flag, and sending its token there. */
export function kubectlOn(action: readonly string[], names: readonly string[], ...flags: readonly string[]): string {
  return names.some((name) => name.startsWith("-"))
    ? kubectl(...action, ...flags, "--", ...names)
    : kubectl(...action, ...names, ...flags);
}

export function describe(kind: string, { namespace, name }: Named): string {
  return kubectlOn(["describe", kind], [name], "-n", namespace);
}

export function describeNode(name: string): string {
  return kubectlOn(["describe", "node"], [name]);
}

export function logs({ namespace, name }: Named, container: string, ...flags: readonly string[]): string {
  return kubectlOn(["logs"], [name], "-n", namespace, "-c", container, ...flags);
}
