import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { InputError, LIMITS } from "../files/problems.js";

/** Containers' logs, which can hold anything. `cluster-info dump` names each `logs.txt`. */
const LOG = /^logs\.txt$|\.log(?:\.\d+)?(?:\.gz)?$/i;

export interface FolderFile {
  readonly path: string;
  readonly size: number;
  readonly isLog: boolean;
}

/** The regular files under a folder that are not hidden, in a fixed order. Links to files count; links to folders could loop. */
export async function filesUnder(root: string): Promise<FolderFile[]> {
  const files = [];
  const folders = [root];
  for (const folder of folders) {
    for (const entry of await readdir(folder, { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) {
        if (!entry.name.startsWith(".")) folders.push(path);
      } else if (!entry.name.startsWith(".")) {
        const target = await stat(path).catch(() => undefined);
        if (target?.isFile()) files.push({ path, size: target.size, isLog: LOG.test(entry.name) });
      }
    }
    if (files.length + folders.length > LIMITS.folderFiles) {
      throw new InputError(`holds more than the limit of ${LIMITS.folderFiles} files and folders.`);
    }
  }
  return files.sort((a, b) => (a.path < b.path ? -1 : 1));
}
