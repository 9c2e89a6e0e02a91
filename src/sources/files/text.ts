/** Bytes in, text out, a piece at a time: unpacked, decoded, and with `\n` for every kind of line end. */
import { finished } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { decoderFor, SNIFFED_BYTES } from "../../text/encoding.js";
import { messageOf } from "../../model/errors.js";
import { CutShort, InputError, LIMITS, MIB } from "./problems.js";

/** Shared by the files of one input. */
export interface Budget {
  bytes: number;
}

/** Gzip is fed this much at a time, so that one step unpacks to at most 16 MiB. */
const GZIP_STEP = 16 * 1024;

export function spend(budget: Budget, bytes: number): void {
  budget.bytes -= bytes;
  if (budget.bytes >= 0) return;
  throw new InputError(
    `takes the input past the limit of ${LIMITS.inputBytes / MIB / 1024} GiB. Save one namespace at a time, or use holdup record.`,
  );
}

export async function* readText(source: AsyncIterable<Buffer>, budget: Budget): AsyncGenerator<string> {
  const [magic, packed] = await peek(source, (seen) => length(seen) >= 2);
  const isGzip = Buffer.concat(magic).toString("hex", 0, 2) === "1f8b";
  const [head, chunks] = await peek(isGzip ? gunzip(packed) : packed, (seen) => length(seen) >= SNIFFED_BYTES);
  const decoder = decoderFor(Buffer.concat(head));
  let held = "";
  for await (const chunk of chunks) {
    spend(budget, chunk.length);
    const text = held + decoder.decode(chunk, { stream: true });
    // The `\n` of a `\r\n` may be in the next chunk.
    held = text.endsWith("\r") ? "\r" : "";
    yield unixLines(held ? text.slice(0, -1) : text);
  }
  yield unixLines(held + decoder.decode());
}

/** Reads ahead until `enough`, and gives what it saw with the whole sequence. An error waits for its turn in that. */
export async function peek<T>(
  source: AsyncIterable<T>,
  enough: (seen: readonly T[]) => boolean,
): Promise<[readonly T[], AsyncIterable<T>]> {
  const iterator = source[Symbol.asyncIterator]();
  const seen: T[] = [];
  let failure: { error: unknown } | undefined;
  try {
    while (!enough(seen)) {
      const next = await iterator.next();
      if (next.done) break;
      seen.push(next.value);
    }
  } catch (error) {
    failure = { error };
  }
  async function* whole(): AsyncGenerator<T> {
    try {
      yield* seen;
      if (failure) throw failure.error;
      yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      await iterator.return?.();
    }
  }
  return [seen, whole()];
}

export function length(pieces: readonly { length: number }[]): number {
  return pieces.reduce((sum, piece) => sum + piece.length, 0);
}

function unixLines(text: string): string {
  return text.includes("\r") ? text.replace(/\r+\n?/g, "\n") : text;
}

/** Not a plain pipe, which drops what it has unpacked when it meets an error: a killed recording must keep that. */
async function* gunzip(source: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const stream = createGunzip({ chunkSize: 64 * 1024 });
  const ready: Buffer[] = [];
  let unpacked = 0;
  stream.on("data", (chunk: Buffer) => {
    ready.push(chunk);
    unpacked += chunk.length;
  });
  const ended = finished(stream).catch((error: unknown) => error);
  for await (const chunk of source) {
    for (let at = 0; at < chunk.length && !stream.destroyed; at += GZIP_STEP) {
      await Promise.race([ended, new Promise((done) => stream.write(chunk.subarray(at, at + GZIP_STEP), done))]);
      if (unpacked > Math.max(LIMITS.gzipFreeBytes, stream.bytesWritten * LIMITS.gzipRatio)) {
        throw new InputError(`expands more than the limit of ${LIMITS.gzipRatio} times. Unpack it first with gunzip.`);
      }
      yield* ready.splice(0);
    }
    if (stream.destroyed) break;
  }
  stream.end();
  const error = await ended;
  yield* ready.splice(0);
  if (!error) return;
  if ((error as NodeJS.ErrnoException).code === "Z_BUF_ERROR") throw new CutShort("its gzip data ends early");
  throw new InputError(
    `is damaged gzip (${messageOf(error)}). Copy it again in binary mode, or save it again uncompressed.`,
  );
}
