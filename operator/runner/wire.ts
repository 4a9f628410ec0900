import type { RawData, WebSocket } from 'ws';

const HEARTBEAT_MS = 10_000;

/** Four bytes of length, that much JSON, and then the pack, if any. */
export function encode(message: object, pack?: Buffer): Buffer {
  const json = Buffer.from(JSON.stringify(message));
  const length = Buffer.allocUnsafe(4);
  length.writeUInt32BE(json.length);
  return Buffer.concat(pack ? [length, json, pack] : [length, json]);
}

export function decode(data: RawData): { message: unknown; pack: Buffer | undefined } {
  const frame = data as Buffer;
  const end = 4 + frame.readUInt32BE(0);
  return {
    message: JSON.parse(frame.toString('utf8', 4, end)),
    pack: frame.length > end ? frame.subarray(end) : undefined,
  };
}

/** Ends a connection whose other side has gone silent, which TCP alone may take hours to notice. */
export function keepWatch(socket: WebSocket): void {
  let missed = 0;
  const timer = setInterval(() => (++missed > 3 ? socket.terminate() : socket.ping()), HEARTBEAT_MS);
  socket.on('pong', () => (missed = 0)).on('close', () => clearInterval(timer));
}
