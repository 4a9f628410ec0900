import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { run } from '../../operator/process.ts';
import { GIT_TOKEN } from './address.ts';
import { gitServer } from './server.ts';

let scratch, address, commit;
const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', GIT_TERMINAL_PROMPT: '0' };
const git = async (...args) => (await run('git', args, { cwd: scratch, env })).stdout.toString().trim();

beforeAll(async () => {
  scratch = await mkdtemp(join(tmpdir(), 'roost-git-host-'));
  const server = gitServer(join(scratch, 'host')).listen(0, '127.0.0.1');
  await once(server, 'listening');
  address = `127.0.0.1:${server.address().port}`;
  await git('init');
  await git('-c', 'user.name=A', '-c', 'user.email=a@example.com', 'commit', '--allow-empty', '-m', 'First');
  commit = await git('rev-parse', 'HEAD');
  return async () => {
    server.close();
    await rm(scratch, { recursive: true });
  };
});

test('the first push creates a repository, which can then be cloned', async () => {
  const url = `http://${address}/acme/shop.git`;
  await expect(git('ls-remote', url)).rejects.toThrow('not found');
  await git('push', url, 'HEAD:refs/heads/main');
  await git('clone', url, 'copy');
  expect(await git('-C', 'copy', 'rev-parse', 'main')).toBe(commit);
});

test('a private repository needs the token', async () => {
  const url = (login) => `http://${login}${address}/private/shop.git`;
  await git('push', url(`a:${GIT_TOKEN}@`), 'HEAD:refs/heads/main');
  expect(await git('ls-remote', url(`b:${GIT_TOKEN}@`))).toContain(commit);
  await expect(git('ls-remote', url('a:wrong@'))).rejects.toThrow('Authentication failed');
  await expect(git('ls-remote', url(''))).rejects.toThrow('could not read Username');
});
