/** Redacts the values that a parser quotes when it rejects them. */
import { PROSE, rule } from "../secrets/output.js";
import { after, isPlain, REDACTED, type Rule } from "../secrets/rule.js";

const REJECTS =
  /invalid|pars(?:e|ing)|malformed|illegal|unexpected|unrecogni[sz]ed|conver(?:t|sion)|unmarshal|decod|deseriali|not (?:a )?valid|input string|\bcast\b|correct format|\bexpected\b|must be|bad value|unsupported|\bvalue:? \\?["'`]/i;
/** Words after which a quoted string is a name, not a value. */
const NAMES =
  /\b(?:field|property|placeholder|variable|var|option|flag|directive|parameter|argument(?= ['"]-)|column|table|name|user|file|directory|module|class|type|attribute|bean|section|under|at|thread|for|resource|group|namespace|Get|Post|called):? $/i;

function isName(lead: string, content: string): boolean {
  if (/^(?:\[redacted\]|.?|[A-Z]{1,32}(?:_[A-Z\d]{1,32}){1,8}|\$\{[\w.-]{1,128}\}|--?[a-z-]{1,40})$/.test(content))
    return true;
  // Kubernetes itself puts such a value into a variable for each Service.
  if (/^tcp:\/\/[\d.]{7,15}:\d{1,5}$/.test(content)) return true;
  return NAMES.test(lead) || (content.startsWith("/") && isPlain(content));
}

/** What a parser rejects is whatever the setting held. */
export const REJECTED_VALUE_RULES: readonly Rule[] = [
  rule("^.+", (line) => {
    if (!REJECTS.test(line)) return line;
    // A string that is not closed, or that may hold its own quote, runs on to the end.
    return line.replace(
      /(?<![\w\\])(b?\\?)(["'`])(.*?)(\\?(?:\2|(?<=`[^`]{0,256})')(?![\w"'])|$)/g,
      (match, escape: string, quote: string, content: string, close: string, at: number) => {
        const lead = line.slice(Math.max(0, at - 16), at);
        // logfmt and JSON quote the error itself.
        if (/\b(?:err|error|msg)"?[=:] ?$/.test(lead) && content.includes(" ") && !/["'`]/.test(content)) return match;
        // klog quotes its message, and nginx names a directive before it says so.
        if (
          (at === 0 && content.includes(" ") && line.includes("=")) ||
          line.startsWith(" directive", at + match.length)
        )
          return match;
        return isName(lead, content) ? match : escape + quote + REDACTED + close;
      },
    );
  }),
  rule(
    String.raw`(\binput_value=|\b(?:invalid|illegal|bad) (?:value|input|argument)(?: for \S{1,64})?: |(?<!\x60 )\bValue: |, got:? |\bReceived:? )(?!\\?["'\x60]?\[redacted\]|${PROSE}|\d{1,6}\b).+`,
    after,
  ),
];
