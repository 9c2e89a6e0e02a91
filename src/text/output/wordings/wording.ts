/** What the tables of classes are made of. */
import type { Output, OutputClass } from "../../../model/output.js";

export interface Wording {
  /** Left out where the words look like a class and are not certain to be it. */
  readonly reason?: OutputClass;
  readonly pattern: RegExp;
  /** What the entry must say as well, on any of its lines. */
  readonly beside?: RegExp;
  readonly connection?: Output["connection"];
  /** Who answered so, where that is no matter of the network. */
  readonly server?: Output["server"];
}

export const exact = (source: string): RegExp => new RegExp(source);
export const loose = (source: string): RegExp => new RegExp(source, "i");
