/** Finds the part of an error that says why, under the layers that only say what was being done. */
import { LONGEST_QUOTE, withoutNoise } from "./quote.js";
import { anyOf, capture } from "./wording.js";

/** From here on, a message is about the clean-up after the error, dumps the request, or guesses. */
const TRAILER = /, failed to clean up sandbox container |'?:? StdinData: |; artifact err: | \(possibly because of "/;

/** The sentence inside a provider's structured answer: JSON, Azure's older client, Longhorn, and AWS's client. */
const ANSWER =
  /"(?:[Mm]essage|error_description)\\?": ?\\?"((?:[^"\\]|\\[^"]|\\"(?![,}\s]*\\?["}])){1,2000})|\bMessage=\\?"([^"]{1,2000})|[[ ]message=(.{1,2000}?)(?:, (?:code|detail)=|\] from \[)|, api error (\w{1,100}: .{1,2000})/;

/** Advice and bookkeeping that tools print after their error. */
const BOILERPLATE = anyOf(
  /dmesg\(1\) may have more information[^\n]*/,
  /(?:Refer to the mount\.cifs|In some cases useful info is found|Please refer to http|For more information,? )[^\n]*/,
  /Mounting (?:command|arguments): [^\n]*/,
  /\bstatus code: \d{3}, request id: \S*/,
  /(?<=\n)(?:Details:\n\[[^]*|-{10,}|Warning: config file does not have [^\n]*|Requested by user: [^\n]*)/,
);

/** Clauses that every error of their kind has. */
const WRAPPER = anyOf(
  /^(?:rpc error|err(?:or)?|unknown|<nil>|%w|Output|stderr|stdout|mount|connect|read|write|caused by|Error creating|Pod was rejected)$/,
  /^(?:code = \w+|kubernetes\.io\/csi|Internal error occurred|Error response from daemon|connection error|transport)$/,
  /^(?:\w+\.\w+ (?:initialization )?failed for volume |Failed to attach volume "|failed to provision volume with )/,
  /^(?:Failed (?:to )?create pod sandbox|failed to (?:setup|set up) (?:network for )?sandbox |plugin type=)/,
  /^(?:networkPlugin \S+ failed to set up pod "|(?:failed to )?prepare dynamic resources$|NodePrepareResources\b)/,
  /^(?:failed to create (?:containerd|shim) task|(?:OCI runtime|runc) create failed|unable to start container process)$/,
  /^(?:error during container init|mounter\.SetupAt failed|failed to mount secrets store objects for pod .*)$/,
  /^(?:create Pod \S+ in StatefulSet \S+ failed error|failed to pull (?:and unpack )?image "[^"]*")$/,
);

/** Shorter than this, a quote such as "i/o timeout" needs the clause before it to say what failed. */
const SHORTEST_QUOTE = 40;

/** The end of a chain of wrapped errors, which is where the cause is. */
export function lastClauses(message: string): string {
  const [error = ""] = message.split(TRAILER, 1);
  const answer = capture(ANSWER, error);
  const clauses = withoutNoise(answer ?? lastLine(error))
    .split(/ ?:(?: desc = | |$)| desc = /)
    .map((clause) => clause.replace(/, (?:err(?:or)?|output|stdout|stderr|which is unexpected)$/, "").trim())
    .filter((clause) => /\w/.test(clause) && !WRAPPER.test(clause));
  // A provider's answer is prose, which has its point at the start.
  if (answer !== undefined) return clauses.join(": ");
  let quote = clauses.pop() ?? "";
  for (const [index, clause] of clauses.reverse().entries()) {
    const longer = `${clause}: ${quote}`;
    if (quote.length >= SHORTEST_QUOTE && (index > 0 || longer.length > LONGEST_QUOTE)) break;
    quote = longer;
  }
  return withoutStrayCloser(quote);
}

/** Of a tool's output where there is one, and otherwise of the message. */
function lastLine(error: string): string {
  const output = error.includes("Mounting command: ") ? capture(/\sOutput: (\S[^]*)/, error) : undefined;
  const lines = (output ?? error)
    .replace(new RegExp(BOILERPLATE, "gi"), "")
    .split("\n")
    .filter((line) => /\w/.test(line) && !/^\s*Output:\s*$/.test(line));
  const at = lines.findLastIndex((line) => line.includes(": "));
  // A line that ends in a colon only announces those after it.
  return /:\s*$/.test(lines[at]?.slice(-8) ?? "") ? lines.slice(at).join(" ") : (lines.at(at) ?? "");
}

/** The bracket or quote that closed a wrapper which is now gone. */
function withoutStrayCloser(quote: string): string {
  const amount = (mark: string): number => quote.split(mark).length - 1;
  const isStray =
    (quote.endsWith("]") && amount("]") > amount("[")) ||
    (quote.endsWith(")") && amount(")") > amount("(")) ||
    (quote.endsWith('"') && amount('"') % 2 === 1);
  return isStray ? quote.slice(0, -1) : quote;
}
