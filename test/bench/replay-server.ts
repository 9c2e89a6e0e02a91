// Stands in for an API server that is too large for the lab. It serves lists that the real one wrote, many times over.
//   replay-server.ts FOLDER COPIES PORT      FOLDER holds api.crt, api.key and a RESOURCE.protobuf for each list
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import protobuf from "protobufjs/minimal.js";
import { LIST_META, MAGIC, PROTOBUF, unwrap } from "../../src/kube/codec/protobuf/envelope.js";
import { decode } from "../../src/kube/codec/protobuf/decode.js";
import { message } from "../../src/kube/codec/protobuf/message.js";
import { encode, WANTED_FIELDS } from "../support/protobuf.js";

const [folder, copies, port] = [process.argv[2]!, Number(process.argv[3]), Number(process.argv[4])];
const read = (name: string) => readFileSync(join(folder, name));
const ITEMS = message({ items: [2, "bytes", "list"] });
const HEAD = encode(message({ metadata: [1, LIST_META] }), { metadata: { resourceVersion: "1" } });
/** What must differ between copies: names, with the labels and images that hold them, and UIDs. */
const OWN = /(?:team|node|app)-\d|[\da-f]{8}-[\da-f]{4}-4/g;
const CHUNK = 1 << 18;

/** Each copy has its number in two characters of every name. So no length changes, and nothing is encoded again. */
function listOf(resource: string): () => Generator<Buffer> {
  const file = `${resource}.protobuf`;
  const items = existsSync(join(folder, file)) ? encode(ITEMS, decode(ITEMS, unwrap(read(file)))) : Buffer.alloc(0);
  const marks = Array.from(items.toString("latin1").matchAll(OWN), ({ index }) => index + 1);
  const envelope = protobuf.Writer.create()
    .uint32((2 << 3) | 2)
    .uint64(HEAD.length + items.length * copies);
  return function* () {
    yield Buffer.concat([MAGIC, envelope.finish(), HEAD]);
    for (let copy = 0; copy < copies; copy++) {
      const [high, low] = Buffer.from(copy.toString(36).padStart(2, "0"));
      for (const at of marks) [items[at], items[at + 1]] = [high!, low!];
      for (let from = 0; from < items.length; from += CHUNK) yield Buffer.from(items.subarray(from, from + CHUNK));
    }
  };
}

const lists = new Map([...WANTED_FIELDS.keys()].map((resource) => [resource, listOf(resource)]));

createServer({ cert: read("api.crt"), key: read("api.key") }, (request, response) => {
  const { pathname, searchParams } = new URL(request.url!, "https://replay");
  const list = lists.get(/^\/apis?(?:\/[\w.]+)?\/v1\/(\w+)$/.exec(pathname)?.[1] ?? "");
  if (!list) return void response.writeHead(pathname === "/livez" ? 200 : 404).end();
  response.writeHead(200, { "content-type": PROTOBUF }).flushHeaders();
  if (!searchParams.has("watch")) pipeline(list, response).catch(() => undefined);
}).listen(port, "127.0.0.1", () => console.log("listening"));
