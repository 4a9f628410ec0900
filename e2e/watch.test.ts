import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { KubeConfig } from '@kubernetes/client-node';
import { expect, onTestFinished, test } from 'vitest';
import { Kube } from '../operator/kube/client.ts';
import { Informer } from '../operator/kube/informer.ts';
import { FORKS } from '../operator/kube/resources.ts';
import { kube, target, until } from './testing/cluster.ts';
import { useNamespace } from './testing/suite.ts';

const suite = useNamespace('watch');

/** An informer on the real API server, through a relay on loopback that can cut or freeze its connections. */
async function watchThroughRelay(label, watchSeconds) {
  const config = new KubeConfig();
  config.loadFromFile(target.kubeconfig);
  const server = new URL(config.getCurrentCluster()!.server);
  const pairs: any[] = [];
  const relay = createServer((near) => {
    const far = connect(Number(server.port), server.hostname);
    for (const socket of [near, far]) socket.on('error', () => {});
    near.pipe(far).pipe(near);
    pairs.push({ near, far });
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  (config.getCurrentCluster() as any).server = `https://127.0.0.1:${(relay.address() as any).port}`;

  const client = new Kube(config);
  const seen = { events: [] as string[], relists: [] as number[] };
  const options = { namespaces: [suite.namespace], labelSelector: label, watchSeconds };
  const informer = new Informer(client, FORKS, { ...options, onRelist: (missed) => seen.relists.push(missed) });
  informer.onChange((now, before) => {
    // The operator also updates these objects.
    if (!now || !before) seen.events.push(now ? `+${now.metadata.name}` : `-${before!.metadata.name}`);
  });
  const stop = new AbortController();
  const cut = () => pairs.forEach(({ near, far }) => [near, far].forEach((socket) => socket.destroy()));
  onTestFinished(() => {
    stop.abort();
    relay.close();
    cut();
  });
  const metadata = (name) => ({ namespace: suite.namespace, name, labels: { [label]: '' } });
  return {
    seen,
    client,
    cut,
    start: () => informer.start(stop.signal),
    freeze: () => pairs.forEach(({ far }) => far.unpipe()),
    create: (name) => kube.create(FORKS, { metadata: metadata(name), spec: { fleet: 'none' } }),
    remove: (name) => kube.delete(FORKS, metadata(name)),
    shows: (event) => until(`it has seen ${event}`, () => seen.events.includes(event), 20_000),
  };
}

test('a watch that is cut goes on from where it was', async () => {
  const { seen, start, cut, create, remove, shows } = await watchThroughRelay('cut', 60);
  await start();
  await create('a');
  await shows('+a');
  cut();
  await remove('a');
  await create('b');
  await shows('+b');
  expect(seen).toEqual({ events: ['+a', '-a', '+b'], relists: [] });
});

test('a watch that falls silent is noticed, and what it missed is found and counted', async () => {
  const { seen, start, freeze, create, remove, shows } = await watchThroughRelay('silent', 2);
  await start();
  for (const name of ['gone', 'replaced']) await create(name);
  await shows('+replaced');
  freeze();
  for (const name of ['gone', 'replaced']) await remove(name);
  await create('replaced');
  expect(seen.events).toHaveLength(2);
  await until('it has listed again', () => seen.relists.length > 0, 20_000);
  expect(seen).toEqual({ events: ['+gone', '+replaced', '-gone', '-replaced', '+replaced'], relists: [3] });
});

test('a watch whose version has expired lists again', async () => {
  const { seen, client, start, create, shows } = await watchThroughRelay('expired', 60);
  const list = client.list.bind(client);
  client.list = async (...args) => {
    client.list = list;
    return { ...(await list(...args)), resourceVersion: '1' };
  };
  await start();
  await until('it has listed again', () => seen.relists.length > 0, 20_000);
  await create('after');
  await shows('+after');
  expect(seen.relists).toEqual([0]);
});
