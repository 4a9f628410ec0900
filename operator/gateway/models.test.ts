import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { KEY, loopback, secret, TOKEN } from './testing/loopback.ts';

const MESSAGES = '/models/1/claude/v1/messages';
const RESPONSES = '/models/1/codex/v1/responses';

async function failingWith(status, headers, body, provider = 'claude') {
  const world = await loopback(provider);
  world.vendor.answer = (_, response) => response.writeHead(status, headers).end(body);
  return { ...world, ...(await world.call(provider === 'claude' ? MESSAGES : RESPONSES)) };
}

test.each([
  ['claude', `${MESSAGES}?beta=true`, '/v1/messages?beta=true', { 'x-api-key': KEY }],
  ['codex', `${RESPONSES}?key=mine`, '/v1/responses', { authorization: `Bearer ${KEY}` }],
])("swaps every credential of the caller for %s's key", async (provider, path, vendorPath, credentials) => {
  const { call, vendor } = await loopback(provider);
  const mine = { cookie: 'mine', 'proxy-authorization': 'mine', 'openai-organization': 'mine', 'x-api-key': 'mine' };
  const headers = { ...mine, authorization: `Bearer ${TOKEN}`, 'anthropic-beta': 'b' };
  expect(await call(path, { headers, body: 'hi' })).toMatchObject({ status: 200, body: 'echo hi' });
  expect(vendor.seen[0]).toMatchObject({ url: vendorPath, headers: { ...credentials, 'anthropic-beta': 'b' } });
  expect(vendor.seen[0].rawHeaders.join()).not.toMatch(/mine|pod-token/);
});

test.each([
  [404, 'GET', MESSAGES, TOKEN],
  [404, 'POST', `${MESSAGES}/batches`, TOKEN],
  [404, 'POST', `${MESSAGES}/../files`, TOKEN],
  [404, 'POST', `${MESSAGES}%2f..%2ffiles`, TOKEN],
  [404, 'POST', '/models/1/claude/v1/responses', TOKEN],
  [404, 'POST', '/models/1/constructor/v1/messages', TOKEN],
  [403, 'POST', RESPONSES, TOKEN],
  [401, 'POST', MESSAGES, 'forged'],
  [401, 'POST', MESSAGES, ''],
  [200, 'POST', MESSAGES, TOKEN],
])('answers %i to %s %s with the token "%s"', async (status, method, path, token) => {
  const { call, vendor } = await loopback();
  expect(await call(path, { method, headers: { 'x-api-key': token } })).toMatchObject({ status });
  expect(vendor.seen).toHaveLength(status === 200 ? 1 : 0);
});

test('tells Codex to fall back from a WebSocket', async () => {
  const { url } = await loopback('codex');
  const [, response] = await once(new WebSocket(url + RESPONSES), 'unexpected-response');
  expect(response.statusCode).toBe(426);
});

test('is ready, and serves models, only once it has read the accounts', async () => {
  const { call, state } = await loopback();
  const statuses = () => Promise.all(['/healthz', '/readyz', MESSAGES].map(async (path) => (await call(path)).status));
  expect(await statuses()).toEqual([200, 200, 200]);
  state.ready = false;
  expect(await statuses()).toEqual([200, 503, 503]);
});

test('uses a changed Secret on the next call, over the same connection', async () => {
  const { call, state, vendor } = await loopback();
  await call(MESSAGES);
  state.secrets = [secret({ apiKey: 'renewed', baseUrl: vendor.url })];
  await call(MESSAGES);
  expect(vendor.seen.map(({ headers }) => headers['x-api-key'])).toEqual([KEY, 'renewed']);
  expect(vendor.seen[1].socket).toBe(vendor.seen[0].socket);
});

test('streams both ways, and ends the call when the caller leaves', async () => {
  const { start, vendor } = await loopback();
  vendor.answer = (request, response) => request.pipe(response);
  const request = start(MESSAGES);
  request.write('early');
  const [response] = await once(request, 'response');
  expect(String((await once(response, 'data'))[0])).toBe('early');

  expect(vendor.seen[0].socket.closed).toBe(false);
  request.destroy();
  await expect.poll(() => vendor.seen[0].socket.closed).toBe(true);
});

test('a stream that the vendor cuts does not look complete', async () => {
  const { start, vendor } = await loopback();
  vendor.answer = (_, response) => response.write('half', () => response.destroy());
  await expect(once(start(MESSAGES).end(), 'response').then(([response]) => text(response))).rejects.toThrow();
});

test('answers 502 for a vendor that is away', async () => {
  const { call, vendor } = await loopback();
  vendor.stop();
  expect(await call(MESSAGES)).toMatchObject({ status: 502, body: expect.stringContaining('ECONNREFUSED') });
});

test('neither follows a redirect nor passes it on', async () => {
  const { status, headers, vendor } = await failingWith(307, { location: '/elsewhere' });
  expect([status, headers.location, vendor.seen.length]).toEqual([400, undefined, 1]);
});

test("passes on a vendor's ordinary error", async () => {
  expect(await failingWith(400, {}, 'prompt is too long')).toMatchObject({ status: 400, body: 'prompt is too long' });
});

test.each([
  ['whole', 400, {}, `bad key ${KEY}`],
  ['escaped', 500, {}, KEY.replace('/', String.raw`\/`)],
  ['in a header', 400, { 'request-id': KEY }, ''],
  ['compressed', 400, { 'content-encoding': 'gzip' }, gzipSync(KEY)],
  ['in a limit', 429, {}, JSON.stringify({ error: { message: KEY } })],
])('withholds an error that echoes the key: %s', async (_, code, vendorHeaders, vendorBody) => {
  const { status, headers, body } = await failingWith(code, vendorHeaders, vendorBody);
  expect(status).toBe(code);
  expect(body).toMatch(/withheld|reached a limit/);
  expect(body + JSON.stringify(headers)).not.toContain('0123456789');
});

test.each([401, 403])('a %i names the command that replaces the key, and is not worth a retry', async (code) => {
  expect(await failingWith(code, {}, KEY)).toMatchObject({
    status: 400,
    headers: { 'x-should-retry': 'false' },
    body: expect.stringContaining('roost login claude@default'),
  });
});

test.each([
  { 'retry-after': '3600' },
  { 'x-ratelimit-remaining-tokens': '0', 'x-ratelimit-reset-tokens': '1h0m0s', 'x-ratelimit-reset-requests': '9h' },
])('a long limit stops the CLI, and says when it resets: %o', async (vendorHeaders) => {
  const { headers, body } = await failingWith(429, vendorHeaders, '{}', 'codex');
  expect(headers['x-should-retry']).toBe('false');
  expect(headers['retry-after']).toBeUndefined();
  const resetsAt = expect.closeTo(Date.now() / 1000 + 3600, -2);
  expect(JSON.parse(body).error).toMatchObject({ type: 'usage_limit_reached', resets_at: resetsAt });
});

test('a short limit is left to the CLI', async () => {
  const { headers, body } = await failingWith(429, { 'retry-after': '2' }, 'slow down');
  expect([headers['retry-after'], headers['x-should-retry'], body]).toEqual(['2', undefined, 'slow down']);
});
