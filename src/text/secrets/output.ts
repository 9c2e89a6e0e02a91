/** Secrets in a line that a program wrote. A program can print anything, so a rule in doubt drops the rest of the line. */
import { after, isPlain, REDACTED, type Rule } from "./rule.js";

export const rule = (source: string, replace: Rule[1], flags = "gi"): Rule => [new RegExp(source, flags), replace];

/** How a secret's name ends. PASSWORD_FILE, token_url and KeyError end otherwise. */
const SECRET = String.raw`(?:pass(?:w(?:or)?d|phrase|code)|(?<![a-z])pass|(?:db|require|user)pass|pwd|(?<![a-z])pw|secrets?|token|credentials?|creds|(?:api|access|secret|private|account|license|master|signing|encryption|client|app|auth)[ _.-]?key|[_.-]key|key[_-]?(?:base|data)|(?<![a-z])(?:auth|pin|otp|sas|sig)|authorization|cookie|session[_-]?id|signature|salt|jwt|conn(?:ection)?[_-]?str(?:ing)?)(?:[_-]?(?:value|hash|b64|base64|\d{1,2}))?`;
const QUOTE = String.raw`\\{0,3}["'\x60]`;
/** What follows "token: " when it is an error about the token. */
export const PROSE = String.raw`(?:YES\)|NO\)|(?:is|not|no|missing|required|parameter|unbound|must|open|read|stat|dial|failed|error|cannot|could|unable|connection|permission|context|invalid|Get|Post|Field|rpc|x509|lookup|unexpected|environment|expired|empty|undefined|null|none|token|secrets?)(?:[ :,.]|$))`;

/** A quoted value ends at its quote, if no escape makes that doubtful. Any other runs to the next pair, or to the end. */
const VALUE = String.raw`(?:"[^"\\]*"(?=[ ,;})\]]|$)|'[^'\\]*'(?=[ ,;})\]]|$)|[^\s"'\\]+?(?=[ ;&][a-z_]{2,24}=)|.+)`;

const NAMED: readonly Rule[] = [
  // In a URL's query a value is escaped, so its end is certain.
  rule(String.raw`([?&][\w.-]{0,64}${SECRET}=)(?!\[redacted\])[^\s&"]+`, after),
  // Redis, which repeats the line of its configuration that it cannot read.
  rule(String.raw`(^>>> |\b(?:requirepass|masterauth) )(?!\[redacted\]$).+`, after),
  rule(String.raw`(${SECRET}(?:${QUOTE})?\]? ?(?:=>|:=|=) ?)(?! ?\[redacted\]| ?$)${VALUE}`, after),
  rule(
    String.raw`(${SECRET}(?:${QUOTE}\]? ?)?: ?)(?! ?(?:\[redacted\]|${PROSE}|$)|\d{2,5}\b(?:[:/ ]|$))${VALUE}`,
    after,
  ),
  rule(String.raw`(<${SECRET}>)(?!\[redacted\]).+`, after),
  rule(String.raw`((?:^| )--?[\w.-]{0,40}${SECRET} )(?!\[redacted\]|-|${PROSE}|(?:flag|option)\b).+`, after),
  // In a sentence: `wrong password "x"`, `token x9 has expired`, `the password is x`. A Secret's plain name stays.
  rule(
    String.raw`(${SECRET}(?: is| was| of| provided:| given:)? \(?)(["'\x60](?!\[redacted\])[^\s,:].*|(?![[/.]|\w{2,8}:\/\/)(?=\S{0,64}[\d!@#$%^&*+])\S{6}.*)`,
    (match, lead, rest) =>
      /^secrets? $/i.test(lead) && /^"[a-z\d.-]{1,253}" (?:not found|is forbidden)/.test(rest)
        ? match
        : lead + REDACTED,
  ),
  rule(
    String.raw`(\bpass(?:word|phrase) (?:is|was) )(?!\[redacted\]|${PROSE}|(?:too|incorrect|wrong|unset)\b).+`,
    after,
  ),
  rule(
    String.raw`(\b(?:Bearer|Basic) )(?!\[redacted\]|(?:token|auth|authentication|realm|credentials)\b)[\w.~+/=-]{6,}`,
    after,
    "g",
  ),
];

const SHAPED: readonly Rule[] = [
  rule(String.raw`(-----BEGIN [A-Z\d ]{1,40}-----)(?!\[redacted\]$).+`, after, "g"),
  rule(String.raw`\beyJ[\w=-]{8,}(?:\.[\w=-]*){0,4}`, () => REDACTED, "g"),
  // AWS, Google, GitHub, GitLab, Slack, Stripe, OpenAI and Anthropic, Vault, npm, Hugging Face, SendGrid, Docker, Grafana.
  rule(
    String.raw`\b(?:A[KS]IA[A-Z\d]{12}|AIza[\w-]{20}|ya29\.|(?:gh[pousr]|github_pat|[sr]k_(?:live|test)|whsec|npm(?=_[^\W_]{20})|hf(?=_[^\W_]{20})|dckr_pat|glsa)_|(?:glpat|xox[a-z]|xapp)-|sk-[\w-]{16}|hv[sbr]\.|SG\.[\w-]{16})[\w.-]*`,
    () => REDACTED,
    "g",
  ),
  rule(String.raw`(hooks\.slack\.com\/|\/api\/webhooks\/|api\.telegram\.org\/)[^\s"']+`, after),
  rule(String.raw`\$(?:2[abxy]|argon2\w{1,2}|[156])\$\S+`, () => REDACTED),
];

/** A password may hold any character, so all up to the last `@` goes. So does the user, which may be a token. */
const LOGINS: readonly Rule[] = [
  rule(String.raw`(:\/\/)(.*)`, (match, lead, rest) => {
    const at = rest.lastIndexOf("@");
    const isLogin = at > 0 && !/^[\w.-]+(?::\d{1,5}(?=[/\s"',:]))?[/\s"',]|^[\w.-]+:\d{1,5}: /.test(rest);
    // A token with a slash in it looks like a host and a path, but hosts have no capitals and paths seldom end in a host.
    if (isLogin || /^[a-z\d+]{0,64}[A-Z][\w+]{0,64}\/\S{0,256}@/.test(rest)) return lead + REDACTED + rest.slice(at);
    // With its end cut off, a login looks like a host whose port is no number.
    return match
      .replace(/(:\/\/)[^\s/@]{1,512}@(?=[^\s@]*(?:\s|$))/g, `$1${REDACTED}@`)
      .replace(/(:\/\/[\w.-]{0,64}:)(?!\d{1,5}(?:[/?"'`,;:)\]>\\\s]|\.(?!\w)|$)|[\s[$%{<"']|$)\S+/g, `$1${REDACTED}`);
  }),
  // With no scheme, or taken for a host: user:password@host, user/password@host, and "end-of-password@host".
  rule(
    String.raw`(?<![^\s"'(=])[\w.-]{0,64}[:/](?!\/\/|[\w:]{1,32}:\/\/)[^\s"']{1,256}@(?!sha\d)(?=[a-z\d[(])`,
    (match) => (/^\/|node_modules|\.(?:com|org|io|in)\//.test(match) ? match : `${REDACTED}@`),
  ),
  rule(
    String.raw`((?:host name|lookup|ENOTFOUND|EAI_AGAIN|UnknownHostException:|host:?|server on) ["']?)(?!\[redacted\]@)[^\s"']{1,256}@`,
    (_, lead) => `${lead}${REDACTED}@`,
  ),
];

const program = (name: string): string => (isPlain(name) ? name : REDACTED);

const COMMAND_LINES: readonly Rule[] = [
  // A shell's trace.
  rule(String.raw`^(\+{1,9} )(?:(\w{1,128}=).*|(\S+)( .*)?)`, (_, lead, variable, name = "", rest = "") =>
    variable ? lead + variable + REDACTED : lead + program(name) + (rest && ` ${REDACTED}`),
  ),
  rule(
    String.raw`(\bCommand ')(?!\[redacted\]')(.*)`,
    (_, lead, rest) =>
      `${lead}${REDACTED}'${/' (?:returned non-zero exit status \d{1,3}|timed out|died with)/.exec(rest)?.[0].slice(1) ?? ""}`,
    "g",
  ),
  rule(
    String.raw`(\b(?:command failed|command line|command|cmd|running|executing|args|argv|arguments|Picked up \w{1,32})(?:: |=))(?!\[redacted\]$|${PROSE})(?=\S{1,256} (?:\S{1,256} ){0,3}["']?-|[[-]).+`,
    after,
  ),
  // Clients that take a password after a single letter.
  rule(
    String.raw`(\b(?:mysql\w{0,8}|mariadb|mongo\w{0,8}|redis-cli|valkey-cli|sshpass|curl|sqlcmd|ldap\w{1,8}|login) (?:\S{1,256} ){0,12}?(?:-[apPuw]|--user))(?!\[redacted\]$).+`,
    after,
    "g",
  ),
];

export const OUTPUT_RULES: readonly Rule[] = [...COMMAND_LINES, ...SHAPED, ...LOGINS, ...NAMED];
