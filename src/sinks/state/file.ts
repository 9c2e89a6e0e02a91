/** The state file: JSON Lines, with a header and a closing checksum. docs/state.md has the format. */
import { createHash } from "node:crypto";
import { type FileHandle, open, rename, rm } from "node:fs/promises";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Seconds } from "../../model/values.js";
import type { SavedItem, SavedState } from "../../engine/saved.js";
import { decoderFor } from "../../text/encoding.js";
import { fromStored, toStored } from "./mappers.js";

const FORMAT = "holdup-state";
const VERSION = 1;
/** About ten times what 150,000 members with long timelines take. */
const MAX_BYTES = 2 ** 30;
/** About 5 ms of work between pauses. */
const ITEMS_PER_TURN = 500;

interface Header {
  readonly format: string;
  readonly version: number;
  readonly cluster: string;
  readonly savedAt: Seconds;
}

/** A file that holdup must neither use nor overwrite. */
export class UnusableState extends Error {
  constructor(
    readonly label: "damaged" | "newer" | "other-cluster",
    message: string,
  ) {
    super(message);
  }
}

function parseLine(line: string, number: number): object {
  try {
    const value: unknown = JSON.parse(line);
    if (typeof value === "object" && value !== null) return value;
  } catch {
    // Reported below.
  }
  throw new UnusableState("damaged", `line ${number} is not a JSON object`);
}

function checkHeader({ format, version, cluster, savedAt }: Partial<Header>, ours: string | undefined): Seconds {
  if (format !== FORMAT || typeof version !== "number")
    throw new UnusableState("damaged", "it is not a holdup state file");
  if (version > VERSION)
    throw new UnusableState("newer", `its format is version ${version}, and this holdup reads up to ${VERSION}`);
  if (cluster !== (ours ?? cluster)) throw new UnusableState("other-cluster", "it is from another cluster");
  return savedAt ?? 0;
}

/** A copy that was saved for `holdup history` may be in another encoding, as PowerShell's `>` makes it. */
async function* linesOf(file: FileHandle): AsyncGenerator<string> {
  let decoder: ReturnType<typeof decoderFor> | undefined;
  let unfinished = "";
  for await (const chunk of file.createReadStream({ autoClose: false }) as AsyncIterable<Buffer>) {
    const lines = (decoder ??= decoderFor(chunk)).decode(chunk, { stream: true }).split(/[\r\n]/);
    lines[0] = unfinished + (lines[0] ?? "");
    unfinished = lines.pop() ?? "";
    yield* lines;
  }
  yield unfinished;
}

async function readLines(file: FileHandle, cluster: string | undefined): Promise<SavedState> {
  const hash = createHash("sha256");
  // zod takes time and memory to load, which a start without a file is spared.
  const { storedLine } = await import("./schema.js");
  const items: SavedItem[] = [];
  let number = 0;
  let savedAt: Seconds | undefined;
  for await (const text of linesOf(file)) {
    const line = text.trim();
    if (line === "") continue;
    const value = parseLine(line, ++number);
    if (savedAt === undefined) {
      savedAt = checkHeader(value, cluster);
    } else if ("sha256" in value) {
      if (value.sha256 === hash.digest("hex")) return { savedAt, items };
      throw new UnusableState("damaged", "its checksum does not match");
    } else {
      const { data, error } = storedLine.safeParse(value);
      if (!data)
        throw new UnusableState("damaged", `line ${number} is wrong at ${error.issues[0]?.path.join(".") ?? ""}`);
      items.push(...[fromStored(data) ?? []].flat());
    }
    hash.update(`${line}\n`);
  }
  throw new UnusableState("damaged", "it ends early");
}

/** Gives undefined where there is no file yet, or an empty one. Without `cluster`, that of any cluster is read. */
export async function readState(path: string, cluster?: string): Promise<SavedState | undefined> {
  const file = await open(path).catch((error: unknown) => {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
  });
  if (!file) return undefined;
  try {
    const found = await file.stat();
    if (!found.isFile()) throw new Error("it is not a regular file");
    if (found.size > MAX_BYTES) throw new UnusableState("damaged", "it is larger than 1 GiB");
    return found.size === 0 ? undefined : await readLines(file, cluster);
  } finally {
    await file.close();
  }
}

async function writeLines(file: FileHandle, header: Header, items: Iterable<SavedItem | undefined>): Promise<void> {
  const hash = createHash("sha256");
  let text = `${JSON.stringify(header)}\n`;
  let seen = 0;
  for (const item of items) {
    if (item) text += `${JSON.stringify(toStored(item))}\n`;
    if (++seen % ITEMS_PER_TURN !== 0) continue;
    hash.update(text);
    await (text ? file.appendFile(text) : nextTurn());
    text = "";
  }
  await file.appendFile(`${text}${JSON.stringify({ sha256: hash.update(text).digest("hex") })}\n`);
}

/** Replaces the file whole or not at all, and lets other work go on meanwhile. */
export async function writeState(
  path: string,
  cluster: string,
  savedAt: Seconds,
  items: Iterable<SavedItem | undefined>,
): Promise<void> {
  const draft = `${path}.tmp`;
  const file = await open(draft, "w", 0o600);
  try {
    await writeLines(file, { format: FORMAT, version: VERSION, cluster, savedAt }, items);
    await file.sync();
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  } finally {
    await file.close();
  }
}
