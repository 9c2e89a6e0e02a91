import type { Json } from "../../model/values.js";

/** A custom resource that an adapter needs. */
export interface CustomResource {
  readonly group: string;
  readonly version: string;
  readonly plural: string;
  readonly kind: string;
  /** Picks what to keep of a raw object. Whatever it leaves out, such as tokens, is dropped at once. */
  readonly slim: (object: unknown) => Json;
}

/** What the rest of holdup asks sources to keep, beyond the built-in records. */
export interface Interests {
  readonly customResources: readonly CustomResource[];
  readonly annotations: ReadonlySet<string>;
}
