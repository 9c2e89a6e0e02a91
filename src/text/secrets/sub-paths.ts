/** A mount's sub-path, in which `subPathExpr` has expanded each $(VAR). */
import { after, PATH_ERROR, pattern, REDACTED, type Rule, upToLast } from "./rule.js";

const VOLUME = String.raw`[/\\]volumes[/\\]{1,2}kubernetes\.io~[\w-]{1,64}[/\\]{1,2}[\w.-]{1,253}`;
/** The kubelet's and CSI's own files in a volume's folder. */
const OWN_FILE = String.raw`(?:mount|vol_data\.json|\.\.[\w.]{1,64})(?![\w./\\-])`;
/** To its error or closing quote where one is near, since it may hold spaces; else to the end of the word. */
const PATH = String.raw`(?:[^\n"]{1,512}?(?=${PATH_ERROR}|\\{0,7}"(?:[ :]|$)|\`)|\S*[^\s:,])`;

export const SUB_PATH_RULES: readonly Rule[] = [
  // The kubelet.
  [pattern(`(\\bSubPath \`)${upToLast("`:? must not ")}`), after],
  // The runtimes, of an image volume. They repeat the path in the errors that they wrap.
  [
    pattern(
      String.raw`(\b[Ss]ub[- ]?[Pp]ath:? )(\\{0,7}")${upToLast(`${PATH_ERROR}| does not exist|: only directory `)}`,
    ),
    (_, lead, quote) => lead + quote + REDACTED + quote,
  ],
  [
    pattern(
      String.raw`(\bImageVolumeMountFailed: )(?!(?:failed to ensure image subpath|sub path) \\{0,7}")${upToLast(PATH_ERROR)}`,
    ),
    after,
  ],
  // A path on the node that leads into a volume.
  [
    pattern(String.raw`(${VOLUME}(?:/mount)?(?:/|\\{1,2}(?![\\"n])))(?!mount/|${OWN_FILE}|\[redacted|[\s"])${PATH}`),
    after,
  ],
];
