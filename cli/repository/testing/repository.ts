import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Git, isolatedEnv } from '../../../operator/git/git.ts';

/** A repository on main, with one commit that holds a.txt and b.txt. */
export function repository() {
  const dir = mkdtempSync(join(tmpdir(), 'roost-repository-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const sh = (line) =>
    execFileSync('sh', ['-ec', line], { cwd: dir, env: isolatedEnv(), encoding: 'utf8', stdio: 'pipe' }).trim();
  const write = (file, text) => writeFileSync(join(dir, file), text);
  const commit = (file, text) => {
    write(file, text);
    return sh(`git add -f ${file} && git commit -qm ${file} && git rev-parse HEAD`);
  };
  sh(
    'git init -qb main && git config user.name Test && git config user.email test@example.com && echo b > b.txt && git add .',
  );
  const first = commit('a.txt', 'a');
  return { git: new Git(dir), sh, write, commit, first, read: (file) => readFileSync(join(dir, file), 'utf8') };
}
