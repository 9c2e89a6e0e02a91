/** Commands and settings that are not there. */
import { exact, loose, type Wording } from "./wording.js";

/** An env variable's name, which a level is not. */
const VARIABLE = String.raw`(?<![\w-])(?!(?:ERROR|FATAL|WARN|WARNING|INFO|PANIC|CRITICAL|HTTP|JSON|NULL|POST|UUID)\b)[A-Z][A-Z\d_]{3,64}\b`;
const SETTING = String.raw`(?:env(?:ironment)?[ -]?var(?:iable)?s?|env|config(?:uration)?(?: (?:key|value|option|property|parameter|setting|file))?|settings?)\b`;
const UNSET = String.raw`(?:(?:(?:is|are|was|were) )?not (?:set|defined|provided|specified|configured)|(?:is|are) (?:empty|unset)|(?:must|has to|needs to) be (?:set|defined|provided|specified)|(?:must not|cannot|can't) be empty)\b`;
/** Not "is missing a brace" or "setting up required folders". */
const NEEDED = String.raw`(?:(?:is|are|was|were) (?:missing|undefined|required)\b(?! (?:an?|the|to)\b)|(?:missing|undefined|required)(?![ -]?\w))`;
/** Capitals alone may be a protocol, as in "SASL is required". */
const SURE_VARIABLE = String.raw`(?=[A-Z\d]{1,32}_|(?:PORT|HOST|TOKEN|PASSWORD|SECRET|MODE|PG[A-Z]{4,8})\b)${VARIABLE}`;
const CONFIG_FILE = String.raw`(?:\.(?:ya?ml|conf|cfg|cnf|toml|ini|properties|env|hcl)|(?:config|settings)[\w.-]{0,32}\.(?:json|xml)|Corefile|Caddyfile)`;
const NO_FILE = String.raw`(?:no such file or directory|ENOENT)`;

export const COMMANDS: readonly Wording[] = [
  {
    reason: "CommandNotFound",
    pattern: /: command not found|executable file not found|\bspawn(?:Sync)? \S{1,256} ENOENT/,
  },
  { reason: "CommandNotFound", pattern: /(?:sh|: (?:line )?\d{1,6}|\bexec): [^:]{1,256}: not found$/ },
  {
    reason: "CommandNotFound",
    pattern: /(?:\bexec:? |\benv: )[^:]{1,256}: no such file or directory|bad interpreter: No such/i,
  },
  {
    reason: "CommandNotFound",
    pattern: /exec: "[^"]{1,256}": stat |Cannot run program .{1,256}error=2,|cannot execute: required file/,
  },
  {
    reason: "CommandNotFound",
    pattern: /\bexec \S{1,256} failed: No such file|sh: (?:line \d{1,6}: )?\S{0,256}bin\/[\w.-]{1,64}: No such file/,
  },
];

export const SETTINGS: readonly Wording[] = [
  // A name in the program's own code.
  { pattern: /\b(?:Name|Reference|Attribute)Error\b/ },
  { reason: "SettingMissing", pattern: /: (?:parameter (?:null or )?not set|unbound variable)/ },
  {
    reason: "SettingMissing",
    pattern: /^KeyError: '\w{1,128}'$/,
    beside: /(?:<frozen os>|\/os\.py)", line \d{1,6}, in __getitem__/,
  },
  {
    reason: "SettingMissing",
    pattern: /Field required|field required/,
    beside: /validation errors? for \w{0,64}(?:Settings|Config)/,
  },
  {
    reason: "SettingMissing",
    pattern: /key not found: "[A-Z][A-Z\d_]{2,64}"|(?::|value:) NotPresent$|environment variable not found/i,
  },
  {
    reason: "SettingMissing",
    pattern: /Could not resolve placeholder|'url' attribute is not specified|No configuration setting found/,
  },
  { reason: "SettingMissing", pattern: /required key \S{1,128} missing value|required flag\(s\) .{1,256} not set/ },
  { reason: "SettingMissing", pattern: /following (?:arguments are required|required arguments were not provided)/ },
  { reason: "SettingMissing", pattern: /Error: Missing option '|required option '.{1,64}' not specified/ },
  {
    reason: "SettingMissing",
    pattern: exact(String.raw`Could not find (?:file|a part of the path) '\S{0,256}${CONFIG_FILE}'`),
  },
  {
    reason: "SettingMissing",
    pattern: /\bconfig\w{0,8}\b.{0,64}\bmissing (?:required )?(?:key|field|setting|option)\b/i,
  },
  { reason: "SettingMissing", pattern: /Declare it as envvar/ },
  { reason: "SettingMissing", pattern: /superuser password is not specified|password option is not specified/ },
  {
    reason: "SettingMissing",
    pattern: /Config (?:data (?:resource|location)|File) .{1,400}(?:does not exist|Not Found)/,
  },
  {
    reason: "SettingMissing",
    pattern: /(?:open|read|load|find) (?:the )?config(?:uration)? file.{0,256}No such file/i,
  },
  { reason: "SettingMissing", pattern: loose(String.raw`${CONFIG_FILE}['"]?(?::| failed| \(|, )[^/]{0,32}${NO_FILE}`) },
  { reason: "SettingMissing", pattern: loose(String.raw`${NO_FILE}[^/]{0,32}\S{0,256}${CONFIG_FILE}(?![\w./])`) },
  {
    reason: "SettingMissing",
    pattern: /\bconfig(?:uration)? file (?:\S{1,256} )?(?:was )?(?:not found|does not exist)/i,
  },
  {
    reason: "SettingMissing",
    pattern: loose(String.raw`\b(?:missing|undefined|unset) (?:required |mandatory )?${SETTING}`),
  },
  {
    reason: "SettingMissing",
    pattern: loose(
      String.raw`\b${SETTING}:? (?:\S{1,128} )?(?:${UNSET}|${NEEDED})|\bSet the \w{1,64} environment variable`,
    ),
  },
  { reason: "SettingMissing", pattern: /\benv(?:ironment)? var(?:iable)? \S{1,128} (?:was )?not found/i },
  { reason: "SettingMissing", pattern: exact(String.raw`${VARIABLE}['"\x60]?:? ${UNSET}`) },
  { reason: "SettingMissing", pattern: exact(String.raw`${SURE_VARIABLE}['"\x60]?:? ${NEEDED}`) },
  {
    reason: "SettingMissing",
    pattern: exact(String.raw`\b(?:[Mm]issing(?: required)?|must (?:set|specify|provide)):? ['"$]?${SURE_VARIABLE}`),
  },
];
