import { mkdir } from 'node:fs/promises';
import { run } from '../operator/process.ts';
import { cachePath } from './folders.ts';
import { withLock } from './lock.ts';
import { cachedFolder } from './tools.ts';

function aptGet(args: string[], cwd?: string) {
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  return run('apt-get', ['--yes', '--quiet', '--option', 'DPkg::Lock::Timeout=120', ...args], { cwd, env });
}

/** Package lists are refreshed only when they turn out to be absent or old. */
function fetchWithApt(args: string[], cwd?: string): Promise<unknown> {
  return withLock(cachePath('apt'), () =>
    aptGet(args, cwd).catch(async () => {
      // 100: some source is unreachable, which matters only if the second try needed it.
      await run('apt-get', ['update'], { ok: [0, 100] });
      return aptGet(args, cwd);
    }),
  );
}

/** Installs on the machine those of Debian's packages that it lacks. */
export async function installPackages(packages: string[]): Promise<void> {
  const format = '--showformat=${Package} ${db:Status-Status}\n';
  const { stdout } = await run('dpkg-query', ['--show', format, ...packages], { ok: [0, 1] });
  const known = stdout.toString().split('\n');
  const missing = packages.filter((name) => !known.includes(`${name} installed`));
  if (missing.length > 0) await fetchWithApt(['install', '--no-install-recommends', ...missing]);
}

/** A package's files in a folder of the cache, for one whose installation would start a system service. */
export function unpackPackage(name: string): Promise<string> {
  return cachedFolder(name, ['debian'], async (folder) => {
    await mkdir(folder, { recursive: true });
    await fetchWithApt(['download', name], folder);
    await run('sh', ['-c', 'dpkg-deb --extract ./*.deb . && rm ./*.deb'], { cwd: folder });
  });
}
