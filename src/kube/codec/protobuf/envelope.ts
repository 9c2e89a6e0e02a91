/** What Kubernetes wraps objects in. Field numbers are from apimachinery's runtime and meta/v1 generated.proto. */
import { DecodeError } from "../../errors.js";
import { decode } from "./decode.js";
import { type Decoded, message } from "./message.js";

export const PROTOBUF = "application/vnd.kubernetes.protobuf";
export const MAGIC = Buffer.from("k8s\0");

export const UNKNOWN = message({ raw: [2, "bytes"] });
export const LIST_META = message({ resourceVersion: [2, "string"], continue: [3, "string"] });
export const WATCH_EVENT = message({ type: [1, "string"], object: [2, message({ raw: [1, "bytes"] }), "inline"] });

const CAUSE = message({ reason: [1, "string"], message: [2, "string"], field: [3, "string"] });
export const STATUS = message({
  message: [3, "string"],
  reason: [4, "string"],
  details: [5, message({ causes: [4, CAUSE, "list"], retryAfterSeconds: [5, "int"] })],
  code: [6, "int"],
});

export function checkMagic(bytes: Buffer): void {
  if (bytes.length < MAGIC.length || bytes.readUInt32BE() !== MAGIC.readUInt32BE())
    throw new DecodeError("this is not Kubernetes' protobuf");
}

export function rawOf({ raw }: Decoded): Buffer {
  return Buffer.isBuffer(raw) ? raw : Buffer.alloc(0);
}

/** The bytes of the object inside an envelope. */
export function unwrap(bytes: Buffer): Buffer {
  checkMagic(bytes);
  return rawOf(decode(UNKNOWN, bytes.subarray(MAGIC.length)));
}

export function decodeStatus(bytes: Buffer): Decoded {
  return decode(STATUS, unwrap(bytes));
}
