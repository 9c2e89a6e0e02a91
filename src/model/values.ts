/** Plain values that every layer uses. */

/** Seconds since 1970. Whole seconds fit V8's small integers, which need no allocation of their own. */
export type Seconds = number;
export type Labels = Readonly<Record<string, string>>;
export type Json = string | number | boolean | null | readonly Json[] | { readonly [key: string]: Json | undefined };

export interface Identity {
  /** Empty for cluster-scoped objects. */
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
}
