import { KubeConfig } from '@kubernetes/client-node';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { Kube } from './client.ts';
import { connectToPod, forwardPort } from './port-forward.ts';

const target = { namespace: 'a', pod: 'b', port: 8080 };

async function apiServer(onConnection, verifyClient?) {
  const server = createServer();
  new WebSocketServer({ server, verifyClient }).on('connection', (socket) => {
    for (const channel of [0, 1]) socket.send(Buffer.of(channel, 0x90, 0x1f));
    onConnection(socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const config = new KubeConfig();
  const cluster = { name: 'test', server: `http://127.0.0.1:${server.address().port}`, skipTLSVerify: true };
  config.loadFromClusterAndUser(cluster, { name: 'test' });
  return new Kube(config);
}

test('carries bytes both ways through loopback, and hangs up when the client does', async () => {
  const closed = [];
  const kube = await apiServer((socket) => {
    closed.push(once(socket, 'close'));
    socket.on('message', (message) => socket.send(message));
  });
  const forward = await forwardPort(kube, target);
  onTestFinished(forward.close);
  const { hostname, port } = new URL(forward.url);
  const client = connect(Number(port), hostname);
  client.write('hello');
  expect(String(await once(client, 'data'))).toBe('hello');
  expect(hostname).toBe('127.0.0.1');
  client.end();
  await Promise.all(closed);
});

test("reports the server's refusal, and the error channel", async () => {
  const refusing = await apiServer(undefined, (_info, answer) => answer(false, 403, 'not for you'));
  await expect(connectToPod(refusing, target)).rejects.toMatchObject({ code: 403, message: 'not for you' });

  const failing = await apiServer((socket) => socket.on('message', () => socket.send(Buffer.from('\x01no listener'))));
  const stream = await connectToPod(failing, target);
  stream.write('hello');
  await expect(stream.toArray()).rejects.toThrow('no listener');
});

test('an error that comes before anyone listens waits for the reader', async () => {
  const kube = await apiServer((socket) => {
    socket.send(Buffer.from('\x01no listener'));
    socket.close();
  });
  const stream = await connectToPod(kube, target);
  await sleep(100);
  await expect(stream.toArray()).rejects.toThrow('no listener');
});

test('a slow reader holds the sender back, and loses nothing', async () => {
  const [count, size] = [1000, 64 * 1024];
  const kube = await apiServer((socket) => {
    for (let sent = 0; sent < count; sent++) socket.send(Buffer.alloc(1 + size));
    socket.close();
  });
  const stream = await connectToPod(kube, target);
  await sleep(200);
  expect(stream.readableLength).toBeLessThan(10 * size);
  expect(Buffer.concat(await stream.toArray())).toHaveLength(count * size);
});
