/** Finds a line's level and message in the layouts that loggers write. */
import { capped, levelNamed, type Line } from "./line.js";
import { readStructured } from "./structured.js";

const CLOCK = String.raw`\d\d?:\d\d:\d\d(?:[.,:]\d{1,9})?(?: ?(?:Z|[+-]\d\d:?\d\d|UTC|[A-Z]{1,3}T|[AP]M)\b){0,2}`;
const DAY = String.raw`\d{2,4}[-/.]\d\d[-/.]\d{2,4}(?:[T_]| - | {1,2})|\d\d[-/ ][A-Z][a-z]{2}[-/ ]\d{4}[ :]|(?:[A-Z][a-z]{2},? ){1,2} ?\d\d?,? (?:\d{4} )?`;
const TIME = String.raw`\[?(?:(?:${DAY})?${CLOCK}(?: \d{4}\b)?|1\.\d{6,16}e\+09|1\d{9}(?:\.\d{1,9}|(?=: )))\]?:?`;
const LEADING_TIME = new RegExp(String.raw`^(?:${TIME}(?:\s{0,8}[-|] |\s{0,8})){1,2}`);
/** A time that follows a level or a program's name. */
const SECOND_TIME = new RegExp(String.raw`^(\[?[A-Za-z]{1,16} {0,2}[\]:]?) {1,4}${TIME}`);

/** Layouts with a header of their own, which is dropped. `level` is the level's name and `rest` the message. */
const LAYOUTS: readonly RegExp[] = [
  // klog and glog.
  /^(?<level>[IWEF])\d{4} [\d:.]{8,18} {1,8}\d{1,10} [^\s\]]{1,128}\] (?<rest>.*)/,
  // Redis and Valkey. Their "#" marks warnings and fatal errors alike, so the words decide.
  /^\d{1,10}:[MCSX] \d\d \w{3} \d{4} [\d:.]{8,12} [-.*#] (?<rest>.*)/,
  // Spring Boot.
  /^(?<level>[A-Z]{4,5}) (?:\[[^\]]{0,128}\] )?\d{1,10} --- (?:\[[^\]]{0,128}\] ){1,3}\S{1,128} {1,40}:(?<rest>.*)/,
  // etcd before 3.5.
  /^(?<level>[CEWNID]) \| (?<rest>.*)/,
  // Ruby's Logger.
  /^[DIWEF], \[[^\]]{1,64}\] {1,2}(?<level>[A-Z]{4,5}) -- [^:]{0,64}: (?<rest>.*)/,
  // logrus on a terminal.
  /^(?<level>[A-Z]{4})\[[\dT:+Z-]{4,32}\] (?<rest>.*)/,
];

/** Process and thread ids, as PostgreSQL and gunicorn, MySQL, nginx, HAProxy and Envoy write them. */
const IDS =
  /^(?:\[\d{1,10}\] ?|\d{1,10} (?=\[)|(\[[A-Za-z]{4,7}\]) {1,4}(?:\d{1,10}#\d{1,10}:(?: \*\d{1,12})?|\(\d{1,10}\) :))/;

const CAPITALS = "FATAL|PANIC|CRITICAL|CRIT|EMERG|ALERT|SEVERE|ERROR|WARNING|WARN|INFO|NOTICE|DEBUG|TRACE";
const WORDS = `${CAPITALS}|err|erro|eror|ftl|wrn|inf|dbg|dbug|trce|note|system|fail`;
/** A level that opens the line, or stands in brackets near its start. "Error reading x" is a sentence, with no level. */
const MARKED_LEVEL = new RegExp(
  String.raw`^(?:npm |\S{1,64}\.sh: )?(${WORDS})(?::|\t| {2}| [-|] )|^.{0,80}?(?:[[<(] ?(${WORDS}) {0,4}[\]>)]|\blevel=(${WORDS})\b)`,
  "i",
);
const CAPITAL_LEVEL = new RegExp(
  String.raw`^(?:(ERR|FTL|WRN|INF|DBG|LOG)\b|(?:.{0,100}?[\s|:.[])??(${CAPITALS})(?![\w=.-]|\/(?![A-Z])))`,
);

function levelIn(text: string): Line["level"] {
  const [marked, capital] = [MARKED_LEVEL.exec(text), CAPITAL_LEVEL.exec(text)];
  // The one that comes first is the logger's, and the other is part of the message.
  const first = marked && capital && capital[0].length < marked[0].length - 2 ? capital : (marked ?? capital);
  const name = first?.[1] ?? first?.[2] ?? first?.[3];
  return name ? levelNamed(name) : undefined;
}

export function readLine(raw: string): Line {
  const trimmed = raw.trim();
  const time = LEADING_TIME.exec(trimmed)?.[0] ?? "";
  const structured = readStructured(trimmed.slice(time.length));
  if (structured) return structured;
  const rest = capped(trimmed.slice(time.length));
  for (const layout of LAYOUTS) {
    const found = layout.exec(rest)?.groups;
    if (found) return { text: found.rest?.trim() ?? "", level: levelNamed(found.level ?? ""), logged: true };
  }
  const text = (time ? rest : rest.replace(SECOND_TIME, "$1")).replace(IDS, "$1");
  const level = levelIn(text);
  // "Error: x" is as likely to be an exception's first line, or the second line of a message.
  return { text, level, logged: time !== "" || text !== rest || (level !== undefined && !/^error:/i.test(text)) };
}
