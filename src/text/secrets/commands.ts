/** The command lines and URLs of probes and hooks, and commands in a printed container. */
import { plainProgram } from "./programs.js";
import { after, enclosed, isPlain, PATH_ERROR, pattern, quoted, REDACTED, type Rule, upToLast } from "./rule.js";

const PROBE = String.raw`\bprobe (?:failed|errored|warning)[a-z ]{0,40}: `;
const SHELL = String.raw`\b(?:ba|da|a|z|k)?sh: (?:(?:-c|eval): )?(?:(?:line )?\d{1,9}: )?(?:exec: (?:line \d{1,9}: )?)?`;
const SHELL_ERROR = `(?:: (?:command )?not found|${PATH_ERROR})`;
const NOT_RUN = new RegExp(`^(?!can(?:'t|not) )(.*)(${SHELL_ERROR}.*)`);

/** The query goes, and a path that is not plain. */
function plainPath(target: string): string {
  const [path = ""] = target.split("?", 1);
  if (!isPlain(path)) return `/${REDACTED}`;
  return path === target ? path : `${path}?${REDACTED}`;
}

function plainUrl(url: string): string {
  const [origin = ""] = /^https?:\/\/[^/?]*/.exec(url) ?? [];
  return origin + plainPath(url.slice(origin.length));
}

const REQUEST = String.raw`(?:${PROBE}| failed - error: )(?:Get|parse) `;

export const COMMAND_RULES: readonly Rule[] = [
  // The kubelet, of a hook. What the hook printed is the container's own output, which holdup never keeps.
  [pattern(String.raw`(\bExec lifecycle hook \()${upToLast('\\) for Container \\\\{0,7}"')}`), after],
  [
    pattern(String.raw`(\b(?:HTTP|Http) lifecycle hook \()(${upToLast('\\) for Container \\\\{0,7}"')})`),
    (_, lead, path) => lead + plainPath(path),
  ],
  [
    /((?: failed - error|HookError): command ')([^]*)/g,
    (_, lead, rest) => lead + REDACTED + (/' exited with -?\d{1,10}/.exec(rest)?.[0] ?? ""),
  ],
  enclosed(String.raw`\bcommand '`, "' exited with ", () => REDACTED),
  [/ failed - error: [^]*/g, (error) => error.replace(/, message: \\{0,7}"[^]*/, "")],
  // The kubelet, of a probe that timed out, and of a call to the runtime.
  quoted(String.raw`\bcommand timed out: |(?:${PROBE}| failed - error: )command `, () => REDACTED),
  [pattern(String.raw`(\bExecSync \w{1,128} ')${upToLast("' from runtime service")}`), after],
  quoted(REQUEST, plainUrl),
  [pattern(String.raw`(${REQUEST})(http\S*[^\s:])`), (_, lead, url) => lead + plainUrl(url)],
  [/(\bProbe terminated redirects, Response body: )[^]+/g, after],
  // A probe's shell, which repeats its command when it traces, cannot find or cannot parse it.
  [pattern(String.raw`(${PROBE})([^]*)`), (_, lead, output) => lead + output.replace(/^(\++ ).+/gm, after)],
  [pattern(String.raw`(${SHELL}can(?:'t|not) (?:open|execute) )${upToLast(SHELL_ERROR)}`), after],
  [pattern(String.raw`(${SHELL}(?:syntax error near unexpected token )?\`)[^]*`), after],
  [
    pattern(String.raw`(${SHELL})(.*)`),
    (match, lead, rest) => {
      const [, line, error] = NOT_RUN.exec(rest) ?? [];
      return line && error ? lead + plainProgram(line) + error : match;
    },
  ],
  // A container as Go's %v prints it, and as JSON or %#v.
  [/(\b(?:Command|Args):\[)(?!\]|\\{0,7}")[^]*?(?=\][, ](?:Args|WorkingDir):|\],?\}|$)/g, after],
  [
    /(\b(?:[Cc]ommand|[Aa]rgs)"?: ?(?:\[\]string\{|\[)\s{0,64})(?:"[^"\\]*(?:\\[^][^"\\]*)*(?:"|\\?$)(?:,[-+\s]{0,64})?)+/g,
    (_, lead) => `${lead}"${REDACTED}"`,
  ],
];
