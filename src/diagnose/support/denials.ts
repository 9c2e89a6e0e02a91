/** Finds the first broken rule in a policy engine's denial, behind its preamble. */
import { capture } from "./wording.js";

export function reasonForDenial(denial: string): string {
  return fromAutopilot(denial) ?? fromKyverno(denial) ?? fromGatekeeper(denial) ?? denial;
}

/** A JSON object, with a list of violations for each rule. */
function fromAutopilot(denial: string): string | undefined {
  return capture(/\[denied by [\w-]{1,100}\]\\?": ?\[\\?"([^"]+)/, denial)?.replace(/ Requested by user: .*|\\$/s, "");
}

/** YAML, with each policy's name at the start of a line and its rules indented below. */
function fromKyverno(denial: string): string | undefined {
  const policies = capture(
    /(?: was blocked due to the following policies:?| for resource violations?:)\s+(\S.*)/s,
    denial,
  );
  return policies
    ?.split(/\n(?=\S)/, 1)
    .join("")
    .replace(/\s+/g, " ")
    .replace(/^(\S+:) \S+: ['"]?(?:validation (?:error|failure): )?/i, "$1 ")
    .replace(/\.? (?:Validation )?rule \S+ failed at path .*|['"] ?$/i, "");
}

/** One line for each violation, in an order that changes between attempts. */
function fromGatekeeper(denial: string): string | undefined {
  const lines = denial.split("\n").filter((line) => /^\[[^\]]{1,300}\] /.test(line));
  const [first] = lines.sort();
  return lines.length > 1 ? `${first ?? ""}, and ${lines.length - 1} more` : undefined;
}
