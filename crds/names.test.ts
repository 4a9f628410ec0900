import fc from 'fast-check';
import { expect, test } from 'vitest';
import { childName, deriveName, DNS_LABEL, FLEET_NAME_LIMIT, NAME_LIMIT } from './names.ts';

const anyText = fc.oneof(
  fc.string({ unit: 'grapheme', maxLength: 255, size: 'max' }),
  fc.stringMatching(/^[aA_ -]{0,80}$/, { size: 'max' }),
);

test('a valid name stays, and other text keeps its words', () => {
  expect(deriveName('2027-01-02-login')).toBe('2027-01-02-login');
  expect(deriveName('Fix the_Login')).toMatch(/^fix-the-login-[0-9a-f]{10}$/);
});

test('any text gives a DNS label within the limit', () => {
  const property = fc.property(anyText, fc.integer({ min: 11, max: NAME_LIMIT }), (text, limit) => {
    expect(deriveName(text, limit)).toMatch(DNS_LABEL);
    expect(deriveName(text, limit).length).toBeLessThanOrEqual(limit);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("different ids give different names, which fit a label under any Fleet's name", () => {
  const property = fc.property(fc.integer({ min: 1, max: FLEET_NAME_LIMIT }), anyText, (length, id) => {
    const ids = new Set([id, `${id}-`, `${id}_`, id.toUpperCase(), id.toLowerCase()]);
    const names = new Set([...ids].map((each) => childName('f'.repeat(length), each)));
    expect(names.size).toBe(ids.size);
    for (const name of names) expect(name.length).toBeLessThanOrEqual(NAME_LIMIT);
  });
  fc.assert(property, { seed: 1 });
});

test('Fleets do not share names', () => {
  expect(childName('a', 'b-c')).not.toBe(childName('a-b', 'c'));
});
