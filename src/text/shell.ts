/** Words for a command that someone will paste. Names can hold anything: an annotation or a dump can give them. */

/** A terminal acts on these before the shell sees any quotes, or shows something other than what is pasted. */
const INVISIBLE = /[\p{Cc}\p{Cf}\p{Cs}\u2028\u2029]/gu;
/** zsh expands a word that starts with `=`. */
const BARE = /^(?!=)[\w@%+=:,./-]+$/;

/** One word, on one line. A backslash stands outside the quotes because fish reads it in them, and `!` because csh does. */
export function shellWord(word: string): string {
  return BARE.test(word) ? word : `'${word.replace(INVISIBLE, "\ufffd").replace(/['\\!]/g, "'\\$&'")}'`;
}
