import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { UserError } from '../operator/errors.ts';
import { run } from '../operator/process.ts';
import { digest } from './digest.ts';
import { cachePath } from './folders.ts';
import { withLock } from './lock.ts';

export const KUBERNETES_VERSION = '1.34.3';

const PACKAGE_OF = {
  kubectl: `kubernetes-client=${KUBERNETES_VERSION}`,
  helm: 'kubernetes-helm=4.2',
  kind: 'kubernetes-kind=0.31',
};

export function findOnPath(program: string): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return folders.map((folder) => join(folder, program)).find((file) => existsSync(file));
}

/** The pinned version of a program; or the user's own copy, where there is no micromamba to fetch that with. */
export async function tool(name: keyof typeof PACKAGE_OF): Promise<string> {
  const own = findOnPath('micromamba') ? undefined : findOnPath(name);
  return own ?? join(await condaPackages(name, [PACKAGE_OF[name]]), 'bin', name);
}

/** A folder in the cache that `fill` fills once for each `recipe`. A half-filled one is started again. */
export async function cachedFolder(
  name: string,
  recipe: readonly string[],
  fill: (folder: string) => Promise<unknown>,
): Promise<string> {
  const folder = cachePath('tools', `${name}-${digest(...recipe)}`);
  const complete = join(folder, '.complete');
  if (existsSync(complete)) return folder;

  // One lock for all folders: package managers share their own caches.
  await withLock(cachePath('tools'), async () => {
    if (existsSync(complete)) return;
    await rm(folder, { recursive: true, force: true });
    await fill(folder);
    await writeFile(complete, '');
  });
  return folder;
}

/** Installs conda-forge packages into a folder of their own, and returns it. */
export function condaPackages(name: string, packages: string[], options: string[] = []): Promise<string> {
  return cachedFolder(name, [...packages, ...options], (folder) => {
    if (!findOnPath('micromamba')) {
      throw new UserError(`Roost needs ${name}, and cannot fetch it because micromamba is not installed.`, {
        fix: 'Install micromamba (brew install micromamba, or see "Micromamba Installation" in the Mamba manual), then run this again.',
      });
    }
    const source = ['--override-channels', '--channel', 'conda-forge'];
    return run('micromamba', ['create', '--yes', '--quiet', '--prefix', folder, ...source, ...options, ...packages]);
  });
}
