import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { emptyRepository } from '../testing/stores.ts';
import { fetchBranch } from './remote.ts';

async function serve(answer) {
  const logins: unknown[] = [];
  const server = createServer((request, response) => {
    logins.push(request.headers.authorization);
    answer(request, response);
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return { logins, url: `http://127.0.0.1:${(server.address() as any).port}` };
}

test('a redirect is followed without a token, and never with one', async () => {
  const elsewhere = await serve((_, response) => response.writeHead(404).end());
  const host = await serve((request, response) =>
    response.writeHead(302, { location: elsewhere.url + request.url }).end(),
  );
  const git = await emptyRepository();
  const fetch = (login) => fetchBranch(git, { url: `${host.url}/a.git`, login, signal: AbortSignal.timeout(10_000) });

  await expect(fetch({ token: 'made-up', username: 'me' })).rejects.toThrow(/302/);
  expect([host.logins, elsewhere.logins]).toEqual([[`Basic ${btoa('me:made-up')}`], []]);
  await expect(fetch({})).rejects.toThrow(/not found/);
  expect(elsewhere.logins).toEqual([undefined]);
});

test("a url cannot name a folder of the operator's own", async () => {
  const [git, other] = [await emptyRepository(), await emptyRepository()];
  expect(await git.text(['ls-remote', other.dir])).toBe('');
  const fetched = fetchBranch(git, { url: other.dir, signal: AbortSignal.timeout(10_000) });
  await expect(fetched).rejects.toThrow(/transport 'file' not allowed/);
});
