/** The recording format: JSON Lines, a header and then one timed change a line. docs/files.md describes it. */
import { once } from "node:events";
import { createWriteStream } from "node:fs";
import { PassThrough, type Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { constants, createGzip } from "node:zlib";
import type { TimedChange } from "../../resources/changes.js";
import { messageOf } from "../../model/errors.js";
import { systemProblem } from "../files/problems.js";

export const FORMAT = "holdup-recording";
/** Raised only for a change that an older holdup would misread. It ignores fields that it does not know. */
export const VERSION = 1;

/** A kill loses at most one batch. */
const BATCH_MS = 250;
const BATCH_LENGTH = 256 * 1024;

export interface Recording {
  /** Throws once a write has failed. */
  write(change: TimedChange): void;
  /** Resolves when everything is written, and rejects if anything was not. */
  close(): Promise<void>;
}

/** `-` is standard output. A name that ends in `.gz` is compressed. */
export async function createRecording(path: string): Promise<Recording> {
  const describe = (error: unknown): Error => {
    const exists = (error as NodeJS.ErrnoException).code === "EEXIST";
    const why = exists ? "it already exists. Remove it, or choose another name" : systemProblem(error);
    const name = path === "-" ? "standard output" : path;
    return new Error(`Cannot write the recording to ${name}: ${why ?? messageOf(error)}.`, { cause: error });
  };
  const target = await open(path).catch((error: unknown) => Promise.reject(describe(error)));
  // Flushing each batch keeps a compressed recording readable if the process is killed.
  const head = /\.gz$/i.test(path) ? createGzip({ flush: constants.Z_SYNC_FLUSH }) : new PassThrough();
  let failure: Error | undefined;
  const written = pipeline(head, target, { end: path !== "-" }).catch((error: unknown) => {
    failure = describe(error);
  });

  let batch = `${JSON.stringify({ format: FORMAT, version: VERSION })}\n`;
  let timer: NodeJS.Timeout | undefined;
  const flush = (): void => {
    clearTimeout(timer);
    timer = undefined;
    if (batch && head.writable) head.write(batch);
    batch = "";
  };
  flush();
  return {
    write(change) {
      if (failure) throw failure;
      if (head.writableEnded) throw new Error("The recording is closed.");
      batch += `${JSON.stringify(change)}\n`;
      if (batch.length >= BATCH_LENGTH) flush();
      else timer ??= setTimeout(flush, BATCH_MS);
    },
    async close() {
      flush();
      head.end();
      await written;
      if (failure) throw failure;
    },
  };
}

async function open(path: string): Promise<Writable> {
  if (path === "-") return process.stdout;
  const file = createWriteStream(path, { flags: "wx" });
  await once(file, "ready");
  return file;
}
