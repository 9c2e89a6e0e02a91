/** A dump, a recording or `kubectl describe` text in, timed changes out. */
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import type { Interests, TimedChange } from "../../resources/changes.js";
import type { Seconds } from "../../model/values.js";
import { messageOf } from "../../model/errors.js";
import { Dump } from "../dump/dump.js";
import { explain, lookOf, RECORDING_HEADER } from "../dump/explain.js";
import { filesUnder } from "../dump/folder.js";
import { readLogFile } from "../dump/log-files.js";
import { FileObjects } from "../dump/objects.js";
import { readIfDescribed } from "./describe.js";
import { InputError, LIMITS, NotADump, SAVE_COMMAND, systemProblem, Warnings } from "./problems.js";
import { Splitter } from "../dump/split.js";
import { type Budget, length, peek, readText, spend } from "./text.js";

export interface Input {
  readonly kind: "dump" | "recording" | "description";
  readonly changes: readonly TimedChange[];
  readonly newest: Seconds;
}

type Warn = (message: string) => void;

interface Opened {
  /** The first characters, which tell what sort of file it is. */
  readonly head: string;
  readonly text: AsyncIterable<string>;
}

const HEAD_LENGTH = 4096;

/**
 * Reads a file, a folder, or standard input for `-`. Every error and warning begins with the name of its file.
 * The ages in describe text count back from `printedAt`, if that is given.
 */
export async function readInput(
  path: string,
  interests: Interests,
  onWarning: Warn,
  printedAt?: Seconds,
): Promise<Input> {
  const name = path === "-" ? "standard input" : path;
  const now = Math.floor(Date.now() / 1000);
  const budget = { bytes: LIMITS.inputBytes };
  const dump = new Dump(interests, now);
  const warn: Warn = (message) => {
    onWarning(`${name}: ${message}`);
  };
  return naming(name, async () => {
    if (path === "-" && process.stdin.isTTY) throw new InputError("is a terminal. Pipe kubectl's -o json into holdup.");
    const found = path === "-" ? undefined : await stat(path);
    if (found?.isDirectory()) {
      await readFolder(path, dump, budget, onWarning);
    } else {
      spend({ ...budget }, found?.size ?? 0);
      const file = await open(found ? createReadStream(path) : process.stdin, budget);
      if (RECORDING_HEADER.test(file.head)) {
        const { readRecording } = await import("../recording/read.js");
        return { kind: "recording", ...(await readRecording(file.text, now, warn)) };
      }
      const read = await readIfDescribed(file.text, interests, { now, printedAt });
      if ("objects" in read) {
        for (const raw of read.objects) dump.add(raw, false, true);
        for (const warning of read.warnings) warn(warning);
        return { kind: "description", ...dump.finish(warn, read.printedAt) };
      }
      const objects = await readObjects({ ...file, ...read }, dump);
      const warnings = objects.warnings.list();
      // "No members" would be a false all-clear where they may be among what was skipped.
      if (warnings.length && !dump.hasMembers && !objects.hasEmptyList) throw explain(file.head, objects);
      for (const warning of warnings) warn(warning);
    }
    return { kind: "dump", ...dump.finish(warn) };
  });
}

async function naming<T>(name: string, read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (cause) {
    if (cause instanceof InputError) throw new Error(`${name} ${cause.message}`, { cause });
    const problem = systemProblem(cause);
    throw problem ? new Error(`${name} cannot be read: ${problem}.`, { cause }) : cause;
  }
}

async function open(bytes: AsyncIterable<Buffer>, budget: Budget): Promise<Opened> {
  const [seen, text] = await peek(readText(bytes, budget), (chunks) => length(chunks) >= HEAD_LENGTH);
  return { head: seen.join("").slice(0, HEAD_LENGTH), text };
}

/** Warnings wait for the end: a file of the wrong sort gets one explanation in their place. */
async function readObjects({ head, text }: Opened, dump: Dump): Promise<FileObjects> {
  const objects = new FileObjects(dump);
  const splitter = new Splitter(objects);
  const binary = head.includes("\0");
  try {
    for await (const chunk of text) {
      if (binary) break;
      splitter.write(chunk);
    }
    splitter.end();
    objects.end();
  } catch (error) {
    if (!(error instanceof InputError) || objects.usable) throw error;
    if (!(error instanceof NotADump)) throw lookOf(head) ?? error;
  }
  if (!objects.usable) throw explain(head, objects);
  return objects;
}

async function readFolder(root: string, dump: Dump, budget: Budget, onWarning: Warn): Promise<void> {
  const all = await filesUnder(root);
  const files = all.filter(({ isLog }) => !isLog);
  spend(
    { ...budget },
    files.reduce((sum, file) => sum + file.size, 0),
  );
  const warnings = new Warnings();
  let usable = false;
  let firstRefusal = "";
  for (const { path } of files) {
    usable = await naming(path, async () => {
      try {
        const file = await open(createReadStream(path), budget);
        const objects = await readObjects(file, dump);
        for (const warning of objects.warnings.list()) warnings.add(`${path}: ${warning}`);
        return true;
      } catch (error) {
        if (!(error instanceof NotADump)) throw error;
        firstRefusal ||= `${path} ${error.message}`;
        // A dump has files of Services and the like, which are no cause for concern.
        if (!error.onlyOtherKinds) warnings.add(`passed over ${path}, which ${error.finding}.`);
        return usable;
      }
    });
  }
  if (!usable)
    throw new InputError(`is a folder with no usable objects. ${firstRefusal || `Save them with: ${SAVE_COMMAND}`}`);
  for (const { path } of all.filter(({ isLog }) => isLog)) {
    await naming(path, () => readLogFile(path, root, dump, budget)).catch((error: unknown) => {
      warnings.add(`passed over a log: ${messageOf(error)}`);
    });
  }
  for (const warning of warnings.list()) onWarning(warning);
}
