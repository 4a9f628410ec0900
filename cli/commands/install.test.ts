import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { clusterFolder } from '../../hack/cluster/cluster.ts';
import { run as install } from './install.ts';
import { run as uninstall } from './uninstall.ts';

let home;
const images = { image: 'roost:1', sandboxImage: 'sandbox:1' };
const calls = async () => (await readFile(join(home, 'calls'), 'utf8')).trim().split('\n');
const standIn = (name, body) =>
  writeFile(join(home, name), `#!/bin/sh\necho "${name} $*" >>"${home}/calls"\n${body}\n`, { mode: 0o755 });

beforeEach(async () => {
  home = await mkdtemp(join(tmpdir(), 'roost-install-'));
  const contexts = ['production', 'staging'].map((name) => ({ name, context: { cluster: name, user: name } }));
  const clusters = contexts.map(({ name }) => ({ name, cluster: { server: `https://${name}.example.com` } }));
  await writeFile(join(home, 'config'), JSON.stringify({ 'current-context': 'production', contexts, clusters }));
  vi.stubEnv('KUBECONFIG', join(home, 'config'));
  vi.stubEnv('XDG_STATE_HOME', home);
  vi.stubEnv('PATH', home);
  vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  await standIn('helm', 'if [ "$1" = status ]; then echo "Error: release: not found" >&2; exit 1; fi');
  return async () => {
    vi.restoreAllMocks();
    vi.unstubAllEnvs();
    await rm(home, { recursive: true });
  };
});

test.each([
  [{}, 'not published'],
  [{ image: 'roost:1' }, 'not published'],
  [{ ...images, image: 'roost' }, 'has no tag'],
  [{ ...images, set: ['allowHttp'] }, 'not KEY=VALUE'],
  [{ ...images, namespace: 'other' }, 'only the release in roost-system'],
  [{ ...images, context: 'stagign' }, 'stagign'],
  [{ local: true, context: 'staging' }, 'name different clusters'],
])('install refuses %j before it runs anything', async (options, words) => {
  await expect(install({ set: [], yes: true, ...options })).rejects.toMatchObject({
    message: expect.stringContaining(words),
    exitCode: 2,
  });
  expect(existsSync(join(home, 'calls'))).toBe(false);
});

test('install names the context, and only looks until it has a yes', async () => {
  await expect(install({ ...images, set: [] })).rejects.toThrow('Nothing was installed');
  expect(process.stderr.write.mock.calls.join('')).toContain('production (https://production.example.com)');
  expect(await calls()).toEqual([expect.stringMatching(/^helm status /)]);
});

test('every call of an install names the chosen context', async () => {
  const status = { replicas: 1, updatedReplicas: 1, readyReplicas: 1 };
  await standIn('kubectl', `echo '${JSON.stringify({ items: [{ spec: { replicas: 1 }, status }] })}'`);
  await install({ ...images, set: ['store.size=1Gi'], context: 'staging', yes: true });
  expect(await calls()).toContainEqual(expect.stringMatching(/^helm upgrade .* --set=store.size=1Gi /));
  for (const call of await calls()) expect(call).toMatch(/--(kube-)?context staging/);
});

test.each([
  ['has a Fleet', 'printf shop', 'has Fleets (shop)'],
  ['does not answer', 'exit 1', 'may hold work'],
])('a local cluster that %s is deleted only with --force and --yes', async (_, answer, words) => {
  await mkdir(clusterFolder('local'), { recursive: true });
  await standIn('kubectl', answer);
  await expect(uninstall({ local: true, yes: true })).rejects.toThrow(words);
  await expect(uninstall({ local: true, force: true })).rejects.toThrow('Nothing was deleted');
  expect(existsSync(clusterFolder('local'))).toBe(true);
  await uninstall({ local: true, force: true, yes: true });
  expect(existsSync(clusterFolder('local'))).toBe(false);
});
