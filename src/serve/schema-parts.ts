/** The small JSON Schemas that those of the answers are built from. */
export type Schema = Readonly<Record<string, unknown>>;
export type Fields<T> = Readonly<Record<keyof T, Schema>>;

export const text = { type: "string" };
export const time = { type: "string", format: "date-time" };
export const count = { type: "integer", minimum: 0 };
export const yesNo = { type: "boolean" };
export const ref = (name: string): Schema => ({ $ref: `#/components/schemas/${name}` });
export const orNull = (schema: Schema): Schema => ({ anyOf: [schema, { type: "null" }] });
export const listOf = (items: Schema): Schema => ({ type: "array", items });
export const mapOf = (values: Schema): Schema => ({ type: "object", additionalProperties: values });
export const said = (schema: Schema, description: string): Schema => ({ ...schema, description });
/** Not an `enum`: the vocabulary grows, and a generated client must not refuse a new word. */
export const word = (known: readonly string[]): Schema => ({ type: "string", examples: known });

export function object(properties: Readonly<Record<string, Schema>>, optional: readonly string[] = []): Schema {
  return { type: "object", properties, required: Object.keys(properties).filter((name) => !optional.includes(name)) };
}
