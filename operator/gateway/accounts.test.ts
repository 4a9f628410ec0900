import { expect, test } from 'vitest';
import { accountFor } from './accounts.ts';
import { secret } from './testing/loopback.ts';
import { VENDORS } from './vendors.ts';

function choose(secrets, { accounts = ['default'], allowHttp = false } = {}) {
  const vendor = { ...VENDORS.claude, origin: 'https://vendor.example.com' };
  return accountFor({ namespace: 'shop', provider: 'claude', accounts }, vendor, secrets, allowHttp);
}

test("takes the first of the grant's accounts that exists", () => {
  const secrets = [secret({ apiKey: 'd' }), secret({ apiKey: 't\n' }, { account: 'team' })];
  expect(choose(secrets, { accounts: ['gone', 'team', 'default'] })).toMatchObject({ name: 'claude@team', key: 't' });
  expect(choose(secrets)).toEqual({ name: 'claude@default', key: 'd', root: 'https://vendor.example.com' });
});

test.each([{ namespace: 'other' }, { provider: 'codex' }, { account: 'team' }])('never takes a key of %o', (owner) => {
  expect(() => choose([secret({ apiKey: 'k' }, owner)])).toThrow('roost login claude@default');
});

test.each(['/p', '/p/', '/p/v1', '/p/v1/'])('a baseUrl may end in %s', (path) => {
  const baseUrl = `https://proxy.example.com${path}`;
  expect(choose([secret({ apiKey: 'k', baseUrl })]).root).toBe('https://proxy.example.com/p');
});

test('sends a key over http only where that is allowed', () => {
  const secrets = [secret({ apiKey: 'k', baseUrl: 'http://proxy.example.com' })];
  expect(() => choose(secrets)).toThrow('not https');
  expect(choose(secrets, { allowHttp: true }).root).toBe('http://proxy.example.com');
});

test.each([{}, { apiKey: 'two\nlines' }, { apiKey: 'k', baseUrl: 'proxy' }])('names the fix for %o', (data) => {
  expect(() => choose([secret(data)])).toThrow(/^The Secret .* roost login claude@default$/);
});
