import fc from "fast-check";
import type { Piece, Splitter } from "../../src/kube/codec/pieces.js";

export const chunkSizes = fc.array(fc.integer({ min: 1, max: 300 }), { minLength: 1 });

/** Feeds `bytes` in chunks of these sizes, over and over, and then ends the stream. */
export function split(splitter: Splitter, bytes: Buffer, sizes: number[]): Piece[] {
  const pieces: Piece[] = [];
  for (let at = 0, turn = 0; at < bytes.length; turn++) {
    pieces.push(...splitter.push(bytes.subarray(at, (at += sizes[turn % sizes.length]!))));
  }
  splitter.end();
  return pieces;
}
