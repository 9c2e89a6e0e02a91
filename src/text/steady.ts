/**
 * A summary or hint without the parts that change while the trouble stays the same. In a metric's label, each such
 * change would be a new series. What a reader acts on stays: names that people chose, limits, ports and exit codes.
 */

type Rewrite = readonly [pattern: RegExp, replacement: string | ((found: string) => string)];

/** The letters from which Kubernetes generates the end of a name. */
const RANDOM = "[bcdfghjklmnpqrstvwxz2456789]";
const NAME = String.raw`[a-z0-9](?:[a-z0-9.-]{0,251}[a-z0-9])?`;
/** A CronJob's Job ends in the minute for which it was scheduled. */
const MINUTE = String.raw`-\d{8}`;
const GENERATED_END = new RegExp(String.raw`(?:${MINUTE})?(?:-\d{1,6})?-${RANDOM}{5}(?![\w-])`, "g");
/** All that follows its workload's name in the name of a pod, for the built-in kinds. */
export const POD_NAME_END = new RegExp(String.raw`^-(?:\d+|(?:${RANDOM}{5,10}-|(?:\d+-){1,2})?${RANDOM}{5})$`);

const pattern = (source: string): RegExp => new RegExp(source, "g");

const REWRITES: readonly Rewrite[] = [
  // Counts and amounts of the moment.
  [/ \([\d.]+% done\)/g, ""],
  [/ lacks \d+ (pod|worker)s?\b/g, " lacks $1s"],
  [/: [^\s,]+ more wanted, \S+ of (\S+) in use/g, ": the limit is $1"],
  [/: \S+ of (\S+) in use/g, ": the limit is $1"],
  [/ has room for only \S+, while /g, " has too little room, while "],
  [/ to ask for more than \S+, first raise /g, " to ask for that much, first raise "],
  [/: this claim alone takes .+?(?=\. Or )/g, ""],
  [/\b\d\S{0,30} more (?=\S+ in flavor )/g, "more "],
  [/\b([Ff])ree \d[^,;]{0,120}? on node /g, "$1ree some room on node "],
  [/, and the scheduler gave up after placing \d+/g, ""],
  [/\b(and|or) \d+ more\b/g, "$1 more"],
  [/\b\d+\/\d+ nodes are available/g, "no node is available"],
  // Nodes that take turns.
  [pattern(`; on node ${NAME}, (?=.{1,400} holds the most)`), "; on the nearest node, "],
  [pattern(`(Move small pods off) node ${NAME}`), "$1 one node"],
  [pattern(`(Last time, the pod was (?:evicted from|refused by)) node ${NAME}`), "$1 its node"],
  // Pods and Jobs that are replaced under new names. A Deployment's pod is also known inside the name of its claim.
  [pattern(String.raw`-${RANDOM}{8,10}-${RANDOM}{5}(?!\w)`), "-*"],
  [
    pattern(String.raw`\b[Pp]od (?:${NAME}/)?${NAME}(?:(?:, | and )${NAME}){0,2}`),
    (pods) => pods.replace(GENERATED_END, "-*"),
  ],
  [pattern(String.raw`\b(Job (?:${NAME}/)?${NAME})${MINUTE}(?![\w-]| has not ended)`), "$1-*"],
  [/(?<!\S)((?:Pod )?\S+-\*)(?:(?:, | and )\1)+(?: and more)?/g, "$1"],
  // holdup_workload_old_ready has this.
  [/; (?:the old pods still serve|no old pod is left)\./g, "."],
  [/ The old pods still serve\./g, ""],
];

export function steady(text: string): string {
  // The two branches differ only in which form of `replace` the compiler picks.
  return REWRITES.reduce(
    (rest, [from, to]) => (typeof to === "string" ? rest.replace(from, to) : rest.replace(from, to)),
    text,
  );
}
