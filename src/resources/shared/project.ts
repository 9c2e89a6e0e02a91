/** Cuts JSON down to a field table, so that a slimmer sees the same fields whichever encoding an object came in. */
import { DecodedMessage } from "../../kube/codec/protobuf/decode.js";
import type { Decoded, Field, Message } from "../../kube/codec/protobuf/message.js";
import { isObject } from "../../model/objects.js";
import type { Raw } from "./values.js";

/** Messages, lists of messages and maps that are of the wrong type count as absent. Scalars are left as they are. */
export function project<Fields>(table: Message<Fields>, raw: Raw): Fields {
  return (raw instanceof DecodedMessage ? raw : pick(table, raw, {})) as Fields;
}

function pick(table: Message, from: Raw, into: Decoded): Decoded {
  for (const field of table.declared) {
    if (field.shape === "inline") pick(field.value as Message, from, into);
    else if (from[field.name] !== undefined) into[field.name] = valueOf(field, from[field.name]);
  }
  return into;
}

function valueOf({ shape, value: type }: Field, found: unknown): unknown {
  if (shape === "map") return isObject(found) ? found : undefined;
  if (typeof type === "string") return found;
  if (shape === "one") return isObject(found) ? pick(type, found, {}) : undefined;
  return Array.isArray(found) ? found.filter(isObject).map((item) => pick(type, item, {})) : undefined;
}
