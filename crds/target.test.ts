import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BadTarget, formatTarget, namesPreset, parseTarget, PROVIDERS, TARGET_PATTERN } from './target.ts';

const SERVER_RULE = new RegExp(`^${TARGET_PATTERN}$`);
const piece = fc.constantFrom(...PROVIDERS, ':', '/', '@', ',', ' ', '\n', '-', '.', 'high', 'Opus', 'é');
const nearTarget = fc
  .tuple(fc.constantFrom(...PROVIDERS, ''), fc.array(piece, { maxLength: 6 }))
  .map((parts) => parts.flat().join(''));

test.each([
  ['grok', { provider: 'grok', accounts: [] }],
  ['codex/low', { provider: 'codex', effort: 'low', accounts: [] }],
  [
    ' claude : sonnet / high @ team , solo ',
    { provider: 'claude', model: 'sonnet', effort: 'high', accounts: ['team', 'solo'] },
  ],
])('%s is a target', (text, target) => expect(parseTarget(text)).toEqual(target));

test.each([
  '',
  'Claude',
  'claude:',
  'claude:a:b',
  'claude:a b',
  'codex/High',
  'claude@a,',
  'claude@a/high',
  'claude@a@b',
  'claude@-a',
])('%j is none', (text) => expect(() => parseTarget(text)).toThrow(BadTarget));

test('formatting and parsing undo each other', () => {
  const target = fc.record(
    {
      provider: fc.constantFrom(...PROVIDERS),
      model: fc.stringMatching(/^[\w.[\]-]+$/),
      effort: fc.stringMatching(/^[a-z]+$/),
      accounts: fc.array(fc.stringMatching(/^[a-z0-9][\w.-]*$/)),
    },
    { requiredKeys: ['provider', 'accounts'] },
  );
  fc.assert(
    fc.property(target, (given) => {
      expect(parseTarget(formatTarget(given))).toEqual(given);
    }),
    { seed: 1 },
  );
});

test('the parser and the API server agree on what a target is', () => {
  const property = fc.property(nearTarget, (text) => {
    let formatted;
    try {
      formatted = formatTarget(parseTarget(text));
    } catch (error) {
      expect(error).toBeInstanceOf(BadTarget);
      expect(text).not.toMatch(SERVER_RULE);
      return;
    }
    expect(formatted).toMatch(SERVER_RULE);
    expect(namesPreset(text)).toBe(false);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('a bare word that is no provider names a preset', () => {
  expect(['night', 'claude.night', 'claude', 'codex/low', 'cluade:opus'].map(namesPreset)).toEqual([
    true,
    true,
    false,
    false,
    false,
  ]);
});
