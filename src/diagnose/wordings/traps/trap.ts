/**
 * A well-known trap: a wording that has closer advice than its cause does. A trap never changes the cause. In each table
 * the first row that matches decides, and the rules of `support/wording.ts` hold.
 */
export interface Trap {
  readonly pattern: RegExp;
  /** A clause for the summary. It holds only what the message proves; likely causes belong in the hint. */
  readonly says: string;
  /** Where there are several usual causes, it gives the order to check them in. It warns of any loss of data. */
  readonly hint: string;
}

export interface VolumeTrap extends Trap {
  /** Any other failure can end in this one, so it does not replace an earlier error. */
  readonly symptom?: boolean;
}
