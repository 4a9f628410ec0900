import { expect, test, vi } from 'vitest';
import { HttpError } from '../errors.ts';
import { askOperator, GRANT_LIMITS, Grants } from './grants.ts';
import { loopback, TOKEN } from './testing/loopback.ts';

const grant = { namespace: 'shop', provider: 'claude', accounts: ['default'] };

async function holdingOne() {
  const clock = { now: 0 };
  const ask = vi.fn(async () => grant);
  const grants = new Grants(ask, () => clock.now);
  await Promise.all([grants.of('token', 'job'), grants.of('token', 'job')]);
  return { clock, ask, grants };
}

test('asks once for a burst of calls, and again after a few seconds or for another job', async () => {
  const { clock, ask, grants } = await holdingOne();
  await grants.of('token', 'job');
  expect(ask).toHaveBeenCalledTimes(1);
  clock.now += GRANT_LIMITS.freshMs;
  await grants.of('token', 'job');
  await grants.of('token', 'next');
  expect(ask).toHaveBeenCalledTimes(3);
});

test('while the operator is away, keeps the last grant for that token and job alone, and not for ever', async () => {
  const { clock, ask, grants } = await holdingOne();
  ask.mockResolvedValue(undefined);
  clock.now += GRANT_LIMITS.freshMs;
  await expect(grants.of('other', 'job')).rejects.toMatchObject({ status: 503 });
  await expect(grants.of('token', 'next')).rejects.toMatchObject({ status: 503 });
  expect(await grants.of('token', 'job')).toBe(grant);
  clock.now += GRANT_LIMITS.keptMs;
  await expect(grants.of('token', 'job')).rejects.toMatchObject({ status: 503 });
});

test('a refusal drops the grant, so that an outage does not bring it back', async () => {
  const { clock, ask, grants } = await holdingOne();
  ask.mockResolvedValueOnce(new HttpError(403, 'No.')).mockResolvedValue(undefined);
  clock.now += GRANT_LIMITS.freshMs;
  await expect(grants.of('token', 'job')).rejects.toMatchObject({ status: 403 });
  await expect(grants.of('token', 'job')).rejects.toMatchObject({ status: 503 });
});

test.each([
  ['many tokens evict the oldest', (n) => [`token-${n}`, 'job'], false],
  ["one token's many jobs evict nobody else", (n) => ['greedy', `job-${n}`], true],
])('%s', async (_, nth, kept) => {
  const { ask, grants } = await holdingOne();
  for (let n = 0; n < GRANT_LIMITS.count; n++) await grants.of(...nth(n));
  ask.mockResolvedValue(undefined);
  expect(await grants.of('token', 'job').then(Boolean, () => false)).toBe(kept);
});

test('tells a refusal from an operator that is starting, silent or gone', async () => {
  const { operator } = await loopback();
  const ask = askOperator(new URL(operator.url), 500);
  expect(await ask(TOKEN)).toEqual(grant);
  operator.answer = (_, response) => response.writeHead(403).end();
  expect(await ask(TOKEN)).toMatchObject({ status: 403 });
  operator.answer = (_, response) => response.writeHead(503).end();
  expect(await ask(TOKEN)).toBeUndefined();
  operator.answer = () => {};
  expect(await ask(TOKEN)).toBeUndefined();
  operator.stop();
  expect(await ask(TOKEN)).toBeUndefined();
});
