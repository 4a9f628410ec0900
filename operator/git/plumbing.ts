// The steps that every landing takes, each through a kept process.
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Serial } from '../serial.ts';
import type { Git } from './git.ts';

export const IDENTITY = { name: 'Roost', email: 'noreply@roost.dev' };

export interface CommitText {
  message: string;
  /** Seconds since the epoch. */
  authoredAt: number;
}

export interface Change {
  path: string;
  /** After the change: "000000" for a deletion. */
  mode: string;
  isNew: boolean;
}

/** git echoes a line that it does not understand, which shows where an answer ends. No path can guess this one. */
const END = `end ${randomUUID()}\n`;

const drafting = new WeakMap<Git, Serial>();

/** `git` is a bare repository. */
export function writeCommit(
  git: Git,
  tree: string,
  parent: string,
  { message, authoredAt }: CommitText,
): Promise<string> {
  const person = (seconds: number) => `${IDENTITY.name} <${IDENTITY.email}> ${seconds} +0000`;
  const people = `author ${person(authoredAt)}\ncommitter ${person(Math.floor(Date.now() / 1000))}`;
  const turns = drafting.get(git) ?? new Serial();
  drafting.set(git, turns);
  return turns.run(() => {
    writeFileSync(join(git.dir, 'DRAFT'), `tree ${tree}\nparent ${parent}\n${people}\n\n${message}`);
    return git.session(['hash-object', '-w', '-t', 'commit', '--stdin-paths']).ask('DRAFT\n', '\n');
  });
}

/** A compare-and-swap. */
export async function moveRef(git: Git, ref: string, next: string, expected: string): Promise<void> {
  await git
    .session(['update-ref', '--stdin'])
    .ask(`start\nupdate ${ref} ${next} ${expected}\ncommit\n`, 'commit: ok\n');
}

/** Undefined if `tree` is not a tree that the repository has. */
export async function changesIn(git: Git, base: string, tree: string): Promise<Change[] | undefined> {
  const baseTree = await git.session(['cat-file', '--batch-check=%(objectname)']).ask(`${base}^{tree}\n`, '\n');
  const pair = `${baseTree} ${tree}\n`;
  const answer = await git.session(['diff-tree', '--stdin', '-r', '-z', '--no-renames']).ask(pair + END, END);
  if (!answer.startsWith(pair)) return undefined;
  const fields = answer.slice(pair.length).split('\0').slice(0, -1);
  return Array.from({ length: fields.length / 2 }, (_, index) => {
    const [before, mode] = fields[2 * index]!.slice(1).split(' ');
    return { path: fields[2 * index + 1]!, mode: mode!, isNew: before !== mode };
  });
}
