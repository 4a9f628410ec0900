import { cp, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Git, isolatedEnv } from '../operator/git/git.ts';
import { pushToGitHost } from './git-server/push.ts';
import type { Target } from './kubectl.ts';
import { packageRoot } from './root.ts';

const NAME = 'till';

// With a fixed time, every copy has the same commit, and pushing it again moves no Fleet's base.
const WHEN = '2027-01-01T00:00:00Z';

/** Copies the example project into `parent`, as a repository with one commit that needs none of the user's settings. */
export async function copyExample(parent: string): Promise<Git> {
  const git = new Git(join(parent, NAME), isolatedEnv({ GIT_AUTHOR_DATE: WHEN, GIT_COMMITTER_DATE: WHEN }));
  await cp(join(packageRoot, 'examples', NAME), git.dir, { recursive: true });
  // npm leaves .gitignore files out of a package.
  await writeFile(join(git.dir, '.gitignore'), '.agent/tasks/\n');
  await git.run(['init', '--initial-branch=main']);
  await git.run(['config', 'user.name', 'Roost example']);
  await git.run(['config', 'user.email', 'roost@example.com']);
  await git.run(['add', '.']);
  await git.run(['commit', '--message=Print a receipt']);
  return git;
}

/** Puts the repository that examples/fleet.yaml names on the test cluster's git host. */
export async function seedExample(target: Target): Promise<void> {
  const scratch = await mkdtemp(join(tmpdir(), 'roost-example-'));
  try {
    await pushToGitHost(target, (await copyExample(scratch)).dir, NAME);
  } finally {
    await rm(scratch, { recursive: true });
  }
}
