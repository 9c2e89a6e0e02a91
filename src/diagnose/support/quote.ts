/** Makes someone else's words fit a summary, which should be short and hold still between retries. */

export const LONGEST_QUOTE = 160;

const GAP = "...";

/** What differs at every attempt, or tells a reader nothing. Repeats are bounded, so that matching is linear. */
const NOISE: readonly (readonly [pattern: RegExp, replacement: string])[] = [
  [/\\{1,7}"/g, '"'],
  [/\\{1,7}[nrt](?=[\s"A-Z\\]|$)/g, " "],
  [/[,;]? ?\b(?:request|trace|correlation|activity|host)[ -]?id ?[:=] ?"?[\w+/=-]{8,200}"?/gi, ""],
  [/ ?Encoded authorization failure message: \S+/g, ""],
  [
    /(?: ?Time(?:stamp)?: ?)?\b\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z| ?[+-]\d\d:?\d\d(?: UTC)?)?/g,
    GAP,
  ],
  [/\b[IWEF]\d{4} [\d:.]{8,15} {1,8}\d{1,8} \S{1,80}\] /g, ""],
  [/[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32,128}/gi, GAP],
  [/\b(operation-)\d{13}[\da-f-]{0,60}/g, `$1${GAP}`],
  [/\b(veth|cali|lxc|eni|azv)[0-9a-f]{7,12}\b/g, `$1${GAP}`],
  // A process id, the number of a temporary file, a client's port and a measured time.
  [/(?<=[a-z])\[\d{1,8}\](?=: [a-z]{1,20} )(?<!s\[\d{1,2}\])/g, ""],
  [/(\/tmp\/[a-z/_.-]{1,60})\d{6,20}/g, `$1${GAP}`],
  [/\b(tcp|udp) \S{1,60}->/g, "$1 "],
  [/\b(?:\d{1,4}m)?\d{1,4}\.\d{3,9}(?:m?s|µs| seconds)\b/g, GAP],
];

/** Up to this length, a path is more likely one that the user wrote than one that the kubelet made. */
const LONGEST_PATH = 48;

function withShortPath(word: string): string {
  const at = word.search(/https?:\/\/|(?<![\w.:/-])\//);
  if (at < 0) return word;
  const end = /["'\]),:.]{0,4}$/.exec(word.slice(-4))?.[0] ?? "";
  const path = word.slice(at, word.length - end.length);
  if (path.length <= LONGEST_PATH) return word;
  const short = path.startsWith("/")
    ? GAP + path.slice(path.lastIndexOf("/", path.length - 2))
    : `${path.split("/", 3).join("/")}/${GAP}`;
  return word.slice(0, at) + short + end;
}

/** On one line, without ids, times and long paths. */
export function withoutNoise(text: string): string {
  const line = text.replace(/\S+/g, withShortPath);
  return NOISE.reduce((rest, [pattern, replacement]) => rest.replace(pattern, replacement), line)
    .replace(/\s+/g, " ")
    .trim()
    .replace(/(?<!\.)\.$/, "");
}

/** Keeps whole sentences from the start where it can. Otherwise it keeps the end too, where an error has its cause. */
export function shortened(line: string): string {
  if (line.length <= LONGEST_QUOTE) return line;
  const stop = line.slice(0, LONGEST_QUOTE + 2).search(/(?<=[^.]{2})\. (?!.*[^.]{2}\. )/);
  if (stop >= LONGEST_QUOTE / 4) return line.slice(0, stop);
  if (!line.includes(" ")) return line.slice(0, LONGEST_QUOTE).replace(/[\ud800-\udbff]$/, "") + GAP;
  const head = line.slice(0, LONGEST_QUOTE * 0.4);
  const tail = line.slice(-LONGEST_QUOTE * 0.55);
  const wholeHead = head.includes(" ") ? head.slice(0, head.lastIndexOf(" ")) : head.replace(/[\ud800-\udbff]$/, "");
  const wholeTail = tail.slice(tail.indexOf(" ") + 1).replace(/^[\udc00-\udfff]/, "");
  return `${wholeHead} ${GAP} ${wholeTail}`;
}
