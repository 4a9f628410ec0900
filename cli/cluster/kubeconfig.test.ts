import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { kubeconfigOf } from '../../hack/cluster/cluster.ts';
import { loadKubeconfig, NoCluster } from './kubeconfig.ts';

let home = '';
beforeEach(() => {
  home = mkdtempSync(join(tmpdir(), 'roost-home-'));
  for (const [name, value] of Object.entries({ HOME: home, XDG_STATE_HOME: home, KUBECONFIG: '' }))
    vi.stubEnv(name, value);
});
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(home, { recursive: true });
});

function write(file, name, host = name) {
  const clusters = [{ name, cluster: { server: `https://${host}.example.com` } }];
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(
    file,
    JSON.stringify({ 'current-context': name, clusters, contexts: [{ name, context: { cluster: name } }] }),
  );
  return file;
}
const hostOf = async (options = {}) =>
  new URL((await loadKubeconfig(options)).getCurrentCluster().server).host.split('.')[0];

test('the local cluster serves only when there is no other kubeconfig', async () => {
  await expect(hostOf()).rejects.toBeInstanceOf(NoCluster);
  write(kubeconfigOf('local'), 'local');
  expect(await hostOf()).toBe('local');
  write(join(home, '.kube/config'), 'home');
  expect(await hostOf()).toBe('home');
  vi.stubEnv('KUBECONFIG', join(home, 'mistyped'));
  await expect(hostOf()).rejects.toThrow('mistyped is missing');
});

test('several files merge as in kubectl: the first wins', async () => {
  const files = [
    join(home, 'missing'),
    write(join(home, '1'), 'a'),
    write(join(home, '2'), 'a', 'other'),
    write(join(home, '3'), 'b'),
  ];
  vi.stubEnv('KUBECONFIG', files.join(':'));
  expect([await hostOf(), await hostOf({ context: 'b' })]).toEqual(['a', 'b']);
  await expect(hostOf({ context: 'c' })).rejects.toMatchObject({ exitCode: 2 });
});

test('a broken file is named, and not quoted', async () => {
  const kubeconfig = join(home, 'broken');
  writeFileSync(kubeconfig, 'token: hunter2\n  oops: [');
  const { message } = await hostOf({ kubeconfig }).catch((error) => error);
  expect(message).toContain('broken is not a kubeconfig');
  expect(message).not.toContain('hunter2');
});
