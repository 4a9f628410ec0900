import { STATUS_CODES, type IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { Router } from 'express';
import { WebSocketServer } from 'ws';
import { HttpError } from '../errors.ts';
import { RUNNER_ROUTES, type Grant } from '../routes.ts';
import { LIMITS } from '../runner/protocol.ts';
import type { Auth } from './auth.ts';
import { sendPack } from './packs.ts';

export function runnerRoutes(auth: Auth): Router {
  const router = Router();
  router.get(RUNNER_ROUTES.pack, async (request, response) => {
    const { runtime } = await auth.sandbox(request);
    await sendPack(runtime.store.view, request, response);
  });
  router.get(RUNNER_ROUTES.grant, async (request, response) => {
    const { runtime, link } = await auth.sandbox(request);
    const model = runtime.attemptOn(link)?.attempt.model;
    if (!model) throw new HttpError(403, 'This sandbox runs no model agent now.');
    response.json({ namespace: runtime.fleet.metadata.namespace, ...model } satisfies Grant);
  });
  return router;
}

export function runnerUpgrades(auth: Auth, isReady: () => boolean) {
  const sockets = new WebSocketServer({ noServer: true, maxPayload: LIMITS.messageBytes, clientTracking: false });
  return (request: IncomingMessage, socket: Duplex, head: Buffer): void => {
    const refuse = (status: number) =>
      socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nconnection: close\r\n\r\n`);
    socket.on('error', () => socket.destroy());
    if (request.url !== RUNNER_ROUTES.connect) return void refuse(404);
    if (!isReady()) return void refuse(503);
    auth.sandbox(request).then(
      ({ runtime, link }) =>
        sockets.handleUpgrade(request, socket, head, (opened) => runtime.reports.listen(link, opened)),
      (error) => refuse(error instanceof HttpError ? error.status : 500),
    );
  };
}
