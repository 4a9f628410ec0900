// The Makefile's side of the test cluster: tsx hack/main.ts up | down | env | git-bin
import { mkdir, realpath, rm, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { quote } from 'shlex';
import { ifMissing, UserError } from '../operator/errors.ts';
import { kubeconfigOf } from './cluster/cluster.ts';
import { removeCluster } from './cluster/driver.ts';
import { digest } from './digest.ts';
import { cachePath } from './folders.ts';
import { withLock } from './lock.ts';
import { packageRoot } from './root.ts';
import { condaPackages, tool } from './tools.ts';
import { clusterUp } from './up.ts';

const progress = (line: string) => console.error(line);

/** A folder with just three links, so that nothing else on the user's PATH is hidden. */
async function linkPrograms(): Promise<string> {
  const bin = cachePath('bin', digest(packageRoot));
  const programs = {
    roost: join(packageRoot, 'bin/roost.js'),
    kubectl: await tool('kubectl'),
    helm: await tool('helm'),
  };
  await withLock(bin, async () => {
    await mkdir(bin, { recursive: true });
    for (const [name, file] of Object.entries(programs)) {
      const link = join(bin, name);
      // In a shell that has the links already, `file` can be the link itself.
      if ((await realpath(link).catch(ifMissing)) === (await realpath(file))) continue;
      await rm(link, { force: true });
      await symlink(file, link);
    }
  });
  return bin;
}

const commands: Record<string, () => Promise<unknown>> = {
  up: () => clusterUp('test', progress),
  down: () => removeCluster('test', progress),
  async env() {
    console.log(`export KUBECONFIG=${quote(kubeconfigOf('test'))}`);
    console.log(`export PATH=${quote(await linkPrograms())}:"$PATH"`);
  },
  // The operator's image has a newer git than many machines do, and its unit tests need one too.
  'git-bin': async () => console.log(join(await condaPackages('git', ['git>=2.47']), 'bin')),
};

try {
  const command = commands[process.argv[2] ?? ''];
  if (!command) throw new UserError(`Name one of: ${Object.keys(commands).join(', ')}.`, { exitCode: 2 });
  await command();
} catch (error) {
  if (!(error instanceof UserError)) throw error;
  console.error(`error: ${error.message}${error.fix ? `\n  Fix: ${error.fix}` : ''}`);
  process.exitCode = error.exitCode;
}
