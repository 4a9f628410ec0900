import { afterEach, expect, test, vi } from 'vitest';
import { paint } from './output.ts';
import { table } from './table.ts';

afterEach(() => vi.unstubAllEnvs());

test('columns line up by their width on screen, whatever a cell holds', () => {
  const rows = [
    ['日本語', 1],
    ['a\u001b[31m\nb', undefined, 'x'],
    ['🙂', 22],
  ];
  expect(table(rows, ['ID', 'N']).split('\n')).toEqual(['ID      N', '日本語  1', 'a b         x', '🙂      22']);
});

test('colour needs a terminal, and NO_COLOR turns it off', () => {
  vi.stubEnv('TERM', 'xterm');
  vi.stubEnv('NO_COLOR', '');
  expect(paint('red', 'a', { isTTY: true })).toBe('\u001b[31ma\u001b[39m');
  expect(paint('red', 'a', { isTTY: false })).toBe('a');
  vi.stubEnv('NO_COLOR', '1');
  expect(paint('red', 'a', { isTTY: true })).toBe('a');
});
