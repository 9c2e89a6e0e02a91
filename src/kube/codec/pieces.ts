/** A stream is cut into pieces as it arrives, so that no more than one object's bytes are held at a time. */

/** etcd stores at most 1.5 MiB by default, and is not made for more than 10. */
export const MAX_OBJECT_BYTES = 16 << 20;

export type Piece =
  /** One element of a list. */
  | { readonly type: "item"; readonly bytes: Buffer }
  /** What is not a list's element: the rest of the list, or a whole watch event. */
  | { readonly type: "document"; readonly bytes: Buffer }
  /** A piece past the limit, whose bytes were dropped as they came. */
  | { readonly type: "oversize"; readonly size: number };

/** Both methods throw a DecodeError where the stream cannot be followed any further. */
export interface Splitter {
  /** The result must be read to its end before the next call. Pieces may point into `chunk`. */
  push(chunk: Buffer): Iterable<Piece>;
  /** Throws if the stream stopped in the middle of something. */
  end(): void;
}
