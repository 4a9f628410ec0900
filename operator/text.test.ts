import fc from 'fast-check';
import { expect, test } from 'vitest';
import { likelyCause, oneLine, plainText } from './text.ts';

test.each([
  ['✔ adds\n✖ rounds half up (2ms)\n  at total.js:3\n}\n', '✖ rounds half up (2ms)'],
  ['ok 1\nnot ok 2 - totals\n# fail 1\n', 'not ok 2 - totals'],
  ['src/a.ts(3,1): error TS2304: Cannot find name\nFound 1 problem\n', 'src/a.ts(3,1): error TS2304: Cannot find name'],
  ['no errors so far\nthe file is missing\n}\n', 'the file is missing'],
  [
    'npm error code EUSAGE\nnpm error\nnpm error It needs a lockfile\nnpm error A log is in x\n',
    'npm error It needs a lockfile',
  ],
  ['', ''],
])('the likely cause in %j', (output, cause) => expect(likelyCause(output)).toBe(cause));

test('no text keeps anything that a terminal would obey', () => {
  const piece = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('\x1b[2J', '\x1b]0;title\x07', '\r', '\x9b', '\u202e'),
  );
  const property = fc.property(fc.array(piece), (pieces) => {
    expect(plainText(pieces.join('')).replaceAll(/[\n\t]/g, '')).not.toMatch(/[\p{Cc}\u202e]/u);
    expect(oneLine(pieces.join(''), 10)).toMatch(/^.{0,10}$/);
  });
  fc.assert(property, { seed: 4 });
});
