import { mkdir, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ifMissing } from '../errors.ts';

const KEPT_MS = 30 * 24 * 3600 * 1000;
const ORPHAN_MARK = 'orphaned';

export function storeDir(root: string, { namespace, name }: { namespace: string; name: string }): string {
  return join(root, namespace, name);
}

/** Moves a store out of the way of another repository's. No Fleet has such a name, so it expires like any orphan. */
export async function setAside(dir: string): Promise<string> {
  const aside = `${dir}.${Date.now()}`;
  await rename(dir, aside);
  return aside;
}

/** Stops the clock on a store that has a Fleet again. */
export async function claim(dir: string): Promise<void> {
  await mkdir(dirname(dir), { recursive: true });
  await rm(join(dir, ORPHAN_MARK), { force: true });
}

/** Marks each store that has no Fleet, and removes those that were marked 30 days ago. */
export async function expireStores(root: string, hasFleet: (namespace: string, name: string) => boolean, now: number) {
  const folders = async (dir: string) =>
    (await readdir(dir, { withFileTypes: true })).filter((entry) => entry.isDirectory() && entry.name !== 'lost+found');
  for (const { name: namespace } of await folders(root)) {
    for (const { name } of await folders(join(root, namespace))) {
      const dir = storeDir(root, { namespace, name });
      const marked = await stat(join(dir, ORPHAN_MARK)).catch(ifMissing);
      if (hasFleet(namespace, name)) await claim(dir);
      else if (!marked) await writeFile(join(dir, ORPHAN_MARK), '');
      else if (now - marked.mtimeMs > KEPT_MS) await rm(dir, { recursive: true });
    }
  }
}
