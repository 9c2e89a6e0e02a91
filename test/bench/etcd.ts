// Writes straight into the lab's etcd over gRPC. On two cores the API server takes a few hundred writes a second,
// but it passes on thousands that it finds in etcd.
import { once } from "node:events";
import { connect } from "node:http2";
import { message } from "../../src/kube/codec/protobuf/message.js";
import { encode } from "../support/protobuf.js";
import type { ApiObject } from "./shapes.js";

/** A write with no value deletes its key. */
export interface Write {
  key: string;
  value?: Buffer;
}

export function keyOf(kind: string, { namespace, name }: { namespace?: string; name: string }): string {
  const resource = kind === "Node" ? "minions" : `${kind.toLowerCase()}s`;
  return ["/registry", resource, namespace, name].filter(Boolean).join("/");
}

export const deletion = ({ kind, metadata }: ApiObject): Write => ({ key: keyOf(kind, metadata) });

/** As JSON, which the API server also reads. */
export const put = (object: ApiObject): Write => ({ ...deletion(object), value: Buffer.from(JSON.stringify(object)) });

const KEY_VALUE = message({ key: [1, "string"], value: [2, "bytes"] });
const TRANSACTION = message({ success: [2, message({ put: [2, KEY_VALUE], delete: [3, KEY_VALUE] }), "list"] });
/** etcd takes 128 operations at once. */
const BATCH = 100;

const session = connect("http://127.0.0.1:2379");
export const closeEtcd = () => session.close();

export function transaction(writes: Write[]): Buffer {
  const body = encode(TRANSACTION, {
    success: writes.map((write) => (write.value ? { put: write } : { delete: write })),
  });
  const header = Buffer.alloc(5);
  header.writeUInt32BE(body.length, 1);
  return Buffer.concat([header, body]);
}

export async function send(request: Buffer): Promise<void> {
  const call = session.request({
    ":method": "POST",
    ":path": "/etcdserverpb.KV/Txn",
    "content-type": "application/grpc",
    te: "trailers",
  });
  const answer = {};
  for (const event of ["response", "trailers"]) call.on(event, (headers) => Object.assign(answer, headers));
  await once(call.end(request).resume(), "close");
  const { "grpc-status": status, "grpc-message": why } = answer as Record<string, string>;
  if (status !== "0") throw new Error(`etcd refused a write: ${why}`);
}

/**
 * As fast as etcd takes them. Each has a revision of its own, as real writes do: the API server ends a watch that falls
 * behind, and one that resumed inside a transaction would miss the rest of it. Events, having no cache, may go `together`.
 */
export async function writeAll(writes: Iterable<Write>, { together = false } = {}): Promise<void> {
  const flush = (some: Write[]) =>
    together ? send(transaction(some)) : Promise.all(some.map((write) => send(transaction([write]))));
  const batch: Write[] = [];
  for (const write of writes) if (batch.push(write) === BATCH) await flush(batch.splice(0));
  if (batch.length > 0) await flush(batch);
}
