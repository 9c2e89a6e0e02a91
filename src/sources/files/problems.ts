/** What can be wrong with a file, and the limits past which it is refused. docs/files.md states them. */
import { getSystemErrorMap } from "node:util";

export const MIB = 1024 * 1024;

export const LIMITS = {
  /** Of all files together, unpacked. 150,000 pods are about 2 GiB as kubectl indents them. */
  inputBytes: 4096 * MIB,
  /** Characters. etcd stores at most 1.5 MiB, which indentation can make ten times as long. */
  jsonObject: 32 * MIB,
  /** Characters. Lower, because YAML takes a hundred times as long to parse. */
  yamlObject: 4 * MIB,
  /** Characters. It is held whole; a pod takes about 3,000. */
  describeText: 32 * MIB,
  yamlDepth: 100,
  yamlAliases: 1000,
  /** Dumps of near-identical pods reach about 100 to 1; gzip's own ceiling is 1,032. */
  gzipRatio: 500,
  /** Smaller files may expand as far as they like. */
  gzipFreeBytes: 16 * MIB,
  /** Unreadable parts, after which a file with no readable object is given up on. */
  problems: 1000,
  /** Items of one list, other than pods and events, that are held until the list says their kind. */
  kindless: 100_000,
  folderFiles: 200_000,
} as const;

export const SAVE_COMMAND =
  "kubectl get pods,events,deploy,rs,sts,ds,jobs,cronjobs,svc,controllerrevisions,pvc,pv,sc,quota,nodes -A -o json > dump.json";

/** Input that cannot be used. The message follows the file's name. */
export class InputError extends Error {}

/** The file ends in the middle of something. */
export class CutShort extends InputError {
  constructor(where: string) {
    super(`is truncated: ${where}. Save it again with: ${SAVE_COMMAND}`);
  }
}

/** The file is some other kind of thing. In a folder it is passed over. */
export class NotADump extends InputError {
  readonly finding: string;
  /** It holds sound objects, of kinds that holdup does not use. */
  readonly onlyOtherKinds: boolean;

  constructor(finding: string, options: { advice?: string; onlyOtherKinds?: boolean } = {}) {
    super(`${finding}. ${options.advice ?? `Save the objects with: ${SAVE_COMMAND}`}`);
    this.finding = finding;
    this.onlyOtherKinds = options.onlyOtherKinds ?? false;
  }
}

export function tooLarge(what: string, line: number, limit: number): InputError {
  return new InputError(`has ${what} at line ${line} that is larger than the limit of ${limit / MIB} MiB.`);
}

const SHOWN_WARNINGS = 20;

/** Keeps the first few warnings, and counts the rest. */
export class Warnings {
  count = 0;
  readonly #first: string[] = [];

  add(message: string): void {
    if (++this.count <= SHOWN_WARNINGS) this.#first.push(message);
  }

  list(): string[] {
    const more = this.count - this.#first.length;
    return more ? [...this.#first, `${more} more warnings are not shown.`] : this.#first;
  }
}

/** What the operating system said about a path, in words. */
export function systemProblem(error: unknown): string | undefined {
  const { errno, syscall } = error as NodeJS.ErrnoException;
  return syscall && errno ? getSystemErrorMap().get(errno)?.[1] : undefined;
}
