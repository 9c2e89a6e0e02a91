import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { InputError, LIMITS } from "../files/problems.js";

/** Hidden files, and containers' logs, which can hold anything. `cluster-info dump` names each `logs.txt`. */
const PASSED_OVER = /^\.|^logs\.txt$|\.log(?:\.\d+)?(?:\.gz)?$/i;

/** The regular files under a folder, in a fixed order. Links to files count; links to folders could loop. */
export async function filesUnder(root: string): Promise<{ path: string; size: number }[]> {
  const files = [];
  const folders = [root];
  for (const folder of folders) {
    for (const entry of await readdir(folder, { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) {
        if (!entry.name.startsWith(".")) folders.push(path);
      } else if (!PASSED_OVER.test(entry.name)) {
        const target = await stat(path).catch(() => undefined);
        if (target?.isFile()) files.push({ path, size: target.size });
      }
    }
    if (files.length + folders.length > LIMITS.folderFiles) {
      throw new InputError(`holds more than the limit of ${LIMITS.folderFiles} files and folders.`);
    }
  }
  return files.sort((a, b) => (a.path < b.path ? -1 : 1));
}
