import { expect, test } from 'vitest';
import { aFleet } from '../testing/objects.ts';
import { loginFor } from './remote-access.ts';

const secret = (name, url): any => ({ metadata: { name }, data: { url: btoa(url), token: btoa(`${name}-token\n`) } });
const SECRETS = [secret('host', 'https://git.example.com'), secret('acme', 'https://git.example.com/acme')];
const login = (repository): any => loginFor(aFleet({ repository }), SECRETS, false);

test.each([
  ['https://git.example.com/acme/shop.git', 'acme-token'],
  ['https://git.example.com/acme.git', 'acme-token'],
  ['https://git.example.com/acme-rivals/shop.git', 'host-token'],
  ['https://git.example.com.example.org/acme/shop.git', undefined],
  ['https://git.example.com.git/shop.git', undefined],
  ['https://git.example.com:8443/acme/shop.git', undefined],
  ['https://git.example.com/acme/../other/shop.git', undefined],
])('%s gets %s', (url, token) => expect(login({ url }).token).toBe(token));

test.each([
  [{ url: 'http://git.example.com/shop.git' }, 'HttpNotAllowed'],
  [{ url: 'https://git.example.com/shop.git', secretRef: { name: 'none' } }, 'GitSecretNotFound'],
  [{ url: 'https://example.org/shop.git', secretRef: { name: 'acme' } }, 'GitSecretMismatch'],
])('%j stalls', (repository, reason) => expect(login(repository)).toMatchObject({ kind: 'stalled', reason }));
