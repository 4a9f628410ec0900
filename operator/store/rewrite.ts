import type { Git } from '../git/git.ts';

export interface Rules {
  /** Changes to these paths are left out. */
  drops(path: string): boolean;
  /** The stand-in for a parent outside the range, if it has one. */
  parentFor(commit: string): string | undefined;
}

interface Rewritten {
  /** For `fast-import`, which then prints the new id of each of `originals`, in order. */
  stream: Buffer;
  originals: string[];
  /** False if the rules changed nothing. */
  differs: boolean;
}

const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** A path as git quotes it, from a stream read one byte to a character. */
function unquote(path: string): string {
  const bytes = path.startsWith('"')
    ? path
        .slice(1, -1)
        .replaceAll(/\\(?:([0-7]{3})|(.))/g, (_, octal: string | undefined, letter: string) =>
          octal ? String.fromCharCode(Number.parseInt(octal, 8)) : (ESCAPES[letter] ?? letter),
        )
    : path;
  return Buffer.from(bytes, 'latin1').toString();
}

/** Applies the rules to the output of `fast-export --no-data --show-original-ids`. */
function rewriteStream(exported: Buffer, rules: Rules): Rewritten {
  const kept: Buffer[] = [];
  const originals: string[] = [];
  let marks = '';
  let keptFrom = 0;
  for (let start = 0, end = 0; start < exported.length; start = end) {
    end = exported.indexOf('\n', start) + 1 || exported.length;
    const line = exported.toString('latin1', start, end - 1);
    const [, word, rest = ''] = /^(data|mark|original-oid|from|merge|D|M(?: \S+){2}) (.*)$/s.exec(line) ?? [];
    let replacement: string | undefined;
    // A message is counted bytes, so that no line in it is taken for a command.
    if (word === 'data') end += Number(rest);
    else if (word === 'mark') marks += `get-mark ${rest}\n`;
    else if (word === 'original-oid') originals.push(rest);
    else if (word === 'from' || word === 'merge') {
      const parent = rules.parentFor(rest);
      if (parent) replacement = `${word} ${parent}\n`;
    } else if (word && rules.drops(unquote(rest))) replacement = '';

    if (replacement !== undefined) {
      kept.push(exported.subarray(keptFrom, start), Buffer.from(replacement));
      keptFrom = end;
    }
  }
  const stream = Buffer.concat([...kept, exported.subarray(keptFrom), Buffer.from(marks)]);
  return { stream, originals, differs: kept.length > 0 };
}

const SCRATCH_REF = 'refs/roost/rewriting';

/**
 * Makes, in the same repository, a twin of each commit that `tip` has and `known` lacks, and returns the pairs.
 * If the rules change nothing there are no twins, so signed commits keep their ids. One call at a time.
 */
export async function rewrite(git: Git, tip: string, known: string[], rules: Rules): Promise<[string, string][]> {
  await git.run(['update-ref', SCRATCH_REF, tip]);
  const flags = ['--no-data', '--show-original-ids', '--reference-excluded-parents', '--reencode=no'];
  const exported = await git.run(['fast-export', ...flags, SCRATCH_REF, ...known.map((commit) => `^${commit}`)]);
  const { stream, originals, differs } = rewriteStream(exported.stdout, rules);
  if (!differs) return [];
  const twins = await git.lines(['fast-import', '--quiet', '--force', '--date-format=raw-permissive'], {
    input: stream,
  });
  return originals.map((original, index) => [original, twins[index]!]);
}
