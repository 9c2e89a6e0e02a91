/**
 * The program that a runtime could not start. It is the first item of a command, with each $(VAR) expanded, and often
 * a whole command line that should have been several items.
 */
import { applyRules, enclosed, isPlain, PATH_ERROR, pattern, quoted, REDACTED, type Rule, upToLast } from "./rule.js";

/** A plain name stays. So does the space after it, which shows that arguments were written into the same item. */
export function plainProgram(line: string): string {
  const [name = ""] = line.split(" ", 1);
  if (!isPlain(name)) return REDACTED;
  return name === line ? name : `${name} ${REDACTED}`;
}

function rulesFor(clean: (line: string) => string): readonly Rule[] {
  const between = (lead: string, rest: string): Rule => [
    pattern(`(${lead})(${rest})`),
    (_, start, line) => start + clean(line),
  ];
  return [
    // runc and gVisor. runc goes on to repeat a path, with no quotes.
    quoted(String.raw`\bexec: |\berror finding executable `, clean),
    [
      pattern(String.raw`(\bexec: \\{0,7}"([^"\\]*)\\{0,7}": l?stat )(?!\2${PATH_ERROR})${upToLast(PATH_ERROR)}`),
      (_, lead, name) => lead + name,
    ],
    between(String.raw`(?<![\w/-])exec (?=\.?/)`, `[^\\n]*?(?=${PATH_ERROR}|\\n|$)`),
    between("\\bstarting container: [^\\n]{0,80}?failed to load ", upToLast(PATH_ERROR)),
    // crun.
    between("\\bexecutable file `", upToLast("` not found")),
    between("\\bthe path `", upToLast("` (?:exists but|is not a regular)")),
    between("\\b(?:exec container process (?:\\(missing dynamic library\\?\\) )?|open )`", upToLast("`")),
    // Kata.
    enclosed(String.raw`\bthe file `, " was not found", clean),
  ];
}

export const PROGRAM_RULES = rulesFor(plainProgram);
const STRICT_RULES = rulesFor((line) => line && REDACTED);

/** For where a name may have come from a variable, so that even a plain one could be a secret. */
export function withoutPrograms(message: string): string {
  return applyRules(STRICT_RULES, message);
}
