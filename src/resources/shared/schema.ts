/**
 * How a record's shape is declared. A schema gives the record's type, and checks the records of a recording.
 * It is a function of a kit because zod is slow to load: only the reader of recordings loads it and makes the kit.
 */
import type { z } from "zod";
import type { Json, Labels, Seconds } from "../../model/values.js";

type ObjectOf<Shape extends z.ZodRawShape> = Readonly<z.output<z.ZodObject<Shape>>>;

export interface Kit {
  readonly object: <Shape extends z.ZodRawShape>(shape: Shape) => z.ZodType<ObjectOf<Shape>>;
  readonly list: <Item>(item: z.ZodType<Item>) => z.ZodType<readonly Item[]>;
  /** One of these strings. */
  readonly literal: <const Value extends string>(...values: Value[]) => z.ZodType<Value>;
  /** Short text on one line. */
  readonly name: z.ZodType<string>;
  readonly names: z.ZodType<readonly string[]>;
  /** Free text, which is redacted. */
  readonly message: z.ZodType<string>;
  /** A line of a program's own words, which is redacted more strictly. */
  readonly outputLine: z.ZodType<string>;
  readonly image: z.ZodType<string>;
  /** A point in time. */
  readonly seconds: z.ZodType<Seconds>;
  /** A length of time, in seconds. */
  readonly duration: z.ZodType<number>;
  readonly integer: z.ZodType<number>;
  readonly count: z.ZodType<number>;
  readonly flag: z.ZodType<boolean>;
  /** Labels, a selector or quantities. */
  readonly labels: z.ZodType<Labels>;
  readonly annotations: z.ZodType<Labels>;
  readonly json: (maxDepth: number) => z.ZodType<Json>;
}

export type Schema<Of> = (kit: Kit) => z.ZodType<Of>;

/** The type that a schema or a shape describes. */
export type Infer<Of extends (kit: Kit) => unknown> =
  ReturnType<Of> extends z.ZodType<infer Value>
    ? Value
    : ReturnType<Of> extends z.ZodRawShape
      ? ObjectOf<ReturnType<Of>>
      : never;

/** Gives its argument back, so that the type of the record is inferred and need not be written. */
export function schema<Of>(build: Schema<Of>): Schema<Of> {
  return build;
}

/** The same for fields that several schemas spread into their own. */
export function shape<Shape extends z.ZodRawShape>(build: (kit: Kit) => Shape): (kit: Kit) => Shape {
  return build;
}
