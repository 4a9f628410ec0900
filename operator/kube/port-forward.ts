import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { WebSocket, type ClientOptions } from 'ws';
import type { Kube } from './client.ts';
import { pathOf, PODS } from './resources.ts';
import { errorOf } from './transport.ts';

export interface PodPort {
  namespace: string;
  pod: string;
  port: number;
}

// Each message starts with its channel, and the first one on each channel holds only the port's number.
const DATA = 0;
const HANDSHAKE_MS = 10_000;

function streamOver(socket: WebSocket): Duplex {
  const greeted = new Set<number | undefined>();
  let startReading = () => {};
  // A port that nothing listens on fails at once, before the caller can have a listener for errors.
  const hasReader = new Promise<void>((resolve) => (startReading = resolve));
  let hasFailed = false;
  const stream = new Duplex({
    allowHalfOpen: false,
    read: () => {
      startReading();
      socket.resume();
    },
    write: (chunk: Buffer, _encoding, done) => socket.send(Buffer.concat([Buffer.of(DATA), chunk]), done),
    destroy: (error, done) => {
      socket.terminate();
      done(error);
    },
  });
  socket.on('message', (message: Buffer) => {
    const [channel] = message;
    if (!greeted.has(channel)) greeted.add(channel);
    else if (channel !== DATA) {
      hasFailed = true;
      void hasReader.then(() => stream.destroy(new Error(message.subarray(1).toString())));
    } else if (!stream.push(message.subarray(1))) socket.pause();
  });
  socket.on('close', () => hasFailed || stream.push(null));
  return stream;
}

/**
 * One connection to a pod's port, with the back-pressure that the library's lacks. A refusal is an `ApiError`.
 * The protocol has no half-close, so destroy the stream when done.
 */
export async function connectToPod(kube: Kube, { namespace, pod, port }: PodPort): Promise<Duplex> {
  const path = `${pathOf(PODS, namespace, pod)}/portforward`;
  const { url, options } = await kube.transport.address(path, { ports: String(port) });
  const socket = new WebSocket(url, 'v4.channel.k8s.io', {
    ...(options as ClientOptions),
    handshakeTimeout: HANDSHAKE_MS,
    perMessageDeflate: false,
  });
  const stream = streamOver(socket);
  await new Promise((resolve, reject) => {
    // A later error is followed by `close`, which ends the stream.
    socket.on('open', resolve).on('error', reject);
    socket.on('unexpected-response', (_request, response) => {
      void errorOf(response)
        .then(reject, reject)
        .finally(() => socket.terminate());
    });
  });
  return stream;
}

/** Serves a pod's port on a free port of loopback. Each connection finds the pod anew, so a restart is survived. */
export async function forwardPort(kube: Kube, target: PodPort): Promise<{ url: string; close: () => void }> {
  const clients = new Set<Socket>();
  const server = createServer({ noDelay: true }, (client) => {
    clients.add(client.on('error', () => {}).on('close', () => clients.delete(client)));
    connectToPod(kube, target)
      .then((pod) => Promise.all([pipeline(pod, client), pipeline(client, pod)]).finally(() => pod.destroy()))
      .catch(() => client.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => {
      server.close();
      for (const client of clients) client.destroy();
    },
  };
}
