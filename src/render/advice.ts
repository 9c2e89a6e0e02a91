/** What a terminal shows beneath a summary: the root cause with its evidence, the next step, and the fix. */
import type { Blocker, Fix, RevisionChange, RootCause } from "../model/blocker.js";
import { equal } from "../model/equal.js";
import { hang, type Paint, painter, terminalText } from "./text.js";
import { changeTitle, evidenceText, fieldText, FIX_WARNING, hintAndFix, objectName } from "./words.js";

export interface AdviceOptions {
  readonly width?: number;
  /** Adds what the rollout changed, the hint and the read-only command. */
  readonly wide?: boolean;
  readonly color?: boolean;
  /** The member above has just this root cause and fix, so they are not spelt out again. */
  readonly asAbove?: boolean;
}

const INDENT = "    ";
const DEEPER = `${INDENT}  `;

/** A daemon of an earlier release gives neither a root cause nor a fix, not even as null. */
export function sameExplanation(blocker: Blocker, other: Blocker | null | undefined): boolean {
  return Boolean(blocker.rootCause) && equal(blocker.rootCause, other?.rootCause) && equal(blocker.fix, other?.fix);
}

/** The terminal folds a long command by itself; a line break of ours would be pasted with it. */
function commandLine(indent: string, command: string): string {
  return `${indent}$ ${terminalText(command)}`;
}

function rootCauseLines({ reason, object, evidence }: RootCause, home: string, width: number): string[] {
  return [
    ...hang(INDENT, terminalText(`Root cause: ${reason}${object ? ` (${objectName(object, home)})` : ""}`), width),
    ...evidence.flatMap((each) => hang(`${DEEPER}- `, terminalText(evidenceText(each)), width)),
  ];
}

function changeLines(change: RevisionChange, width: number): string[] {
  return [
    ...hang(INDENT, terminalText(changeTitle(change)), width),
    ...change.fields.flatMap((field) => hang(`${DEEPER}- `, terminalText(fieldText(field)), width)),
  ];
}

function nextStepLines(hint: string, command: string, width: number): string[] {
  return [
    ...(hint ? hang(`${INDENT}Hint: `, terminalText(hint), width) : []),
    ...(command ? [commandLine(INDENT, command)] : []),
  ];
}

function fixLines({ summary, command }: Fix, width: number, paint: Paint): string[] {
  const change = command ? [...hang(DEEPER, FIX_WARNING, width), commandLine(DEEPER, command)] : [];
  return [...hang(`${INDENT}Fix: `, terminalText(summary), width), ...change.map((line) => paint(line, "yellow"))];
}

/** `home` is the namespace of what the blocker holds up. */
export function adviceLines(blocker: Blocker, home: string, options: AdviceOptions): string[] {
  const { width = Infinity, wide, color, asAbove } = options;
  const { rootCause, change, command } = blocker;
  const { hint, fix } = hintAndFix(blocker);
  const paint = painter(color);
  const nextStep = wide ? nextStepLines(hint, command, width).map((line) => paint(line, "dim")) : [];
  if (rootCause && asAbove) {
    const same = `Root cause: ${rootCause.reason}, as above${fix ? ", with the same fix" : ""}.`;
    return [...hang(INDENT, terminalText(same), width), ...nextStep];
  }
  return [
    ...(rootCause ? rootCauseLines(rootCause, home, width) : []),
    ...(change && wide ? changeLines(change, width) : []),
    ...nextStep,
    ...(fix ? fixLines(fix, width, paint) : []),
  ];
}
