import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isShadowed } from './shadow.ts';

const HIDDEN = [
  '.env',
  'api/.ENV.local',
  'certs/tls.key',
  'id_rsa.pub',
  'id_ecdsa.template',
  'secrets/a/b.txt',
  'a\nb.pem',
];
const VISIBLE = [
  '.env.example',
  'cacert.pem',
  'tls.key.example',
  'src/secrets.ts',
  'environment',
  'a.crt',
  'keys/readme',
];

test.each(HIDDEN)('hides %j', (path) => expect(isShadowed(path)).toBe(true));
test.each(VISIBLE)('shows %j', (path) => expect(isShadowed(path)).toBe(false));

test('a hidden name stays hidden in any folder, in any case, and hides all below it', () => {
  const segment = fc.string({ unit: 'grapheme', minLength: 1 }).map((text) => text.replaceAll('/', '_'));
  const property = fc.property(
    fc.array(segment),
    fc.constantFrom(...HIDDEN),
    fc.array(segment),
    (above, name, below) => {
      expect(isShadowed([...above, name.toUpperCase(), ...below].join('/'))).toBe(true);
    },
  );
  fc.assert(property, { seed: 1 });
});

test('a key is hidden whatever comes before its ending', () => {
  const stem = fc.string({ unit: 'binary' }).map((text) => text.replaceAll('/', '_'));
  fc.assert(
    fc.property(stem, (text) => isShadowed(`${text}x.pem`) && isShadowed(`id_rsa${text}`)),
    { seed: 1 },
  );
});
