import { tmpdir } from 'node:os';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { outcomeOf } from './outcome.ts';
import { fromRunner } from './protocol.ts';
import { supervise } from './supervise.ts';
import { decode, encode } from './wire.ts';

const success = { ending: { kind: 'success', summary: 'Done' } };
const exit = (ok, cause?) => ({ ok, cause, how: ok ? 'exited 0' : 'exited 1', tail: "You've hit your limit: 429\n" });

test.each([
  ['a command that exits 0, whatever it prints', exit(true), undefined, 'success'],
  ['a command that exits 1, whatever it prints', exit(false), undefined, 'failed'],
  ['an agent that reports success', exit(true), success, 'success'],
  ['one that reports success and stays', exit(false, 'lingering'), success, 'success'],
  ['one that reports success and then crashes', exit(false), success, 'failed'],
  ['one that exits 0 with no result', exit(true), { ending: undefined }, 'failed'],
  ['one that reports a limit', exit(false), { ending: { kind: 'limited', message: '429' } }, 'limited'],
  ['one that falls silent', exit(false, 'silence'), { ending: undefined }, 'timeout'],
  ['one that was stopped', exit(false, 'stop'), { ending: undefined }, 'stopped'],
])('%s', (_, how, events: any, kind) => {
  const outcome = outcomeOf({ program: 'agent', exit: how, events, folder: 'open' });
  expect(outcome.kind).toBe(kind);
  expect(fromRunner.safeParse({ type: 'result', job: 'j', outcome }).success).toBe(true);
});

describe('supervise', () => {
  const start = (argv, more = {}) =>
    supervise({
      argv,
      cwd: tmpdir(),
      env: process.env,
      timeoutMs: 20_000,
      stop: new AbortController().signal,
      log() {},
      ...more,
    });

  test('does not wait for a child that holds the output open', async () => {
    const ended = await start(['sh', '-c', 'sleep 20 & echo $!']);
    // The child is still there to be killed, so it was not waited for.
    expect(process.kill(Number(ended.tail))).toBe(true);
    expect(ended.ok).toBe(true);
  });

  test('ends a program that ignores SIGTERM at its timeout', async () => {
    const ended = await start(['sh', '-c', 'trap "" TERM; sleep 20'], { timeoutMs: 300 });
    expect(ended).toMatchObject({ ok: false, cause: 'timeout', how: 'was killed by SIGKILL' });
  });

  test('reads an event whole, whatever is in its strings', async () => {
    const lines: string[] = [];
    const event = JSON.stringify({ result: 'a\u2028b' });
    await start(['cat'], { input: `${event}\n`, transcript: { read: (line) => void lines.push(line) } });
    expect(lines).toEqual([event]);
  });

  test('survives a program with no name', async () => {
    expect((await start([''])).how).toMatch(/could not start/);
  });

  test('names a program that is missing', async () => {
    expect(await start(['no-such-program'])).toMatchObject({ ok: false, how: "is not in the sandbox's image" });
  });
});

test('any message and pack come back from the wire as they went in', () => {
  const property = fc.property(
    fc.string({ unit: 'binary' }),
    fc.option(fc.uint8Array({ minLength: 1 })),
    (text, bytes) => {
      const pack = bytes ? Buffer.from(bytes) : undefined;
      expect(decode(encode({ text }, pack))).toEqual({ message: { text }, pack });
    },
  );
  fc.assert(property, { seed: 2 });
});

test.each([
  { type: 'hello', head: '--output=/tmp/x' },
  { type: 'checkpoint', job: 'j', progress: { tree: 'HEAD', messages: [], notes: {} } },
  { type: 'checkpoint', job: 'j', progress: { tree: 'a'.repeat(40), messages: [], notes: { '../x': '' } } },
])('the operator refuses %j', (message) => expect(fromRunner.safeParse(message).success).toBe(false));
