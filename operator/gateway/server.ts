import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { HttpError, messageOf } from '../errors.ts';
import { log } from '../log.ts';
import { RUNNER_ROUTES } from '../routes.ts';
import { modelRoute, passModelCall, type ModelAccess } from './models.ts';
import { noSuchRoute, refuseUpgrade, replyOf, send } from './refusal.ts';
import { passPack, passSocket } from './runners.ts';

export interface GatewayOptions extends ModelAccess {
  operator: URL;
  /** Whether `secrets` is complete. */
  isReady: () => boolean;
}

export interface Gateway {
  server: Server;
  /** Stops accepting, drops runners' sockets, which reconnect elsewhere, and resolves when the last call has ended. */
  drain(): Promise<void>;
}

function partsOf({ url = '' }: IncomingMessage): { path: string; query: string } {
  const mark = url.indexOf('?');
  return mark < 0 ? { path: url, query: '' } : { path: url.slice(0, mark), query: url.slice(mark) };
}

async function serve(options: GatewayOptions, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { path, query } = partsOf(request);
  if (request.method === 'GET' && path === RUNNER_ROUTES.pack) {
    return passPack(options.operator, query, request, response);
  }
  if (path === '/healthz') return void response.end('ok');

  const route = request.method === 'POST' ? modelRoute(path) : undefined;
  if (!route && path !== '/readyz') throw noSuchRoute();
  if (!options.isReady()) throw new HttpError(503, 'The gateway has not read the accounts yet. Try again.');
  return route ? passModelCall(options, route, query, request, response) : void response.end('ok');
}

function asRefusal(error: unknown): HttpError {
  if (error instanceof HttpError) return error;
  log.error({ error: messageOf(error) }, 'a call failed');
  return new HttpError(500, 'The gateway failed. Its log says why.');
}

export function createGateway(options: GatewayOptions): Gateway {
  const upgraded = new Set<Socket>();
  let draining = false;

  // An agent's connection outlasts its slow tool calls, and so stays with the replica that holds its grant.
  const server = createServer({ keepAliveTimeout: 10 * 60_000 }, (request, response) => {
    response.on('close', () => draining && server.closeIdleConnections());
    serve(options, request, response).catch((error: unknown) => send(response, replyOf(asRefusal(error))));
  });

  server.on('upgrade', (request: IncomingMessage, socket: Socket, early: Buffer) => {
    upgraded.add(socket);
    socket.on('close', () => upgraded.delete(socket)).on('error', () => socket.destroy());
    const { path, query } = partsOf(request);
    if (draining) socket.destroy();
    else if (path === RUNNER_ROUTES.connect) passSocket(options.operator, query, request, socket, early);
    // Codex falls back to HTTP at once on a 426, and only after seconds on a 404.
    else refuseUpgrade(socket, modelRoute(path) ? new HttpError(426, 'Use HTTP.') : noSuchRoute());
  });

  const drain = () =>
    new Promise<void>((resolve) => {
      draining = true;
      server.close(() => resolve());
      for (const socket of upgraded) socket.destroy();
    });
  return { server, drain };
}
