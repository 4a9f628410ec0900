import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isShortRun, Launcher } from '../launcher.ts';
import type { Ran } from '../process.ts';
import { Serial } from '../serial.ts';
import { Session } from '../session.ts';
import { Git, type GitOptions } from './git.ts';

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
/** A few bytes of nested trees can stand for very many paths. */
const ANSWER_LIMIT = 32 * 1024 * 1024;

/** A repository on the path of every Task. It keeps processes between calls, for a few seconds. */
export class BusyGit extends Git {
  readonly #place = { cwd: this.dir, env: this.env };
  readonly #launcher = new Launcher(this.#place);
  readonly #sessions = new Map<string, Session>();
  readonly #drafting = new Serial();

  override run(args: readonly string[], options: GitOptions = {}): Promise<Ran> {
    return isShortRun(options) ? this.#launcher.run(['git', ...args], options) : super.run(args, options);
  }

  /** Lets go of the processes that it keeps. */
  rest(): void {
    for (const keeper of [this.#launcher, ...this.#sessions.values()]) keeper.rest();
  }

  /** In a bare repository only. */
  writeCommit(tree: string, parent: string, { message, authoredAt }: CommitText): Promise<string> {
    const person = (seconds: number) => `${IDENTITY.name} <${IDENTITY.email}> ${seconds} +0000`;
    const people = `author ${person(authoredAt)}\ncommitter ${person(Math.floor(Date.now() / 1000))}`;
    return this.#drafting.run(() => {
      writeFileSync(join(this.dir, 'DRAFT'), `tree ${tree}\nparent ${parent}\n${people}\n\n${message}`);
      return this.#ask('hash-object -w -t commit --stdin-paths', 'DRAFT\n', '\n');
    });
  }

  /** A compare-and-swap. */
  async moveRef(ref: string, next: string, expected: string): Promise<void> {
    await this.#ask('update-ref --stdin', `start\nupdate ${ref} ${next} ${expected}\ncommit\n`, 'commit: ok\n');
  }

  treeOf(commit: string): Promise<string> {
    return this.#ask('cat-file --batch-check=%(objectname)', `${commit}^{tree}\n`, '\n');
  }

  /** Undefined if `tree` is not a tree that the repository has. */
  async changesIn(base: string, tree: string): Promise<Change[] | undefined> {
    const pair = `${await this.treeOf(base)} ${tree}\n`;
    const answer = await this.#ask('diff-tree --stdin -r -z --no-renames', pair + END, END);
    if (!answer.startsWith(pair)) return undefined;
    const fields = answer.slice(pair.length).split('\0').slice(0, -1);
    return Array.from({ length: fields.length / 2 }, (_, index) => {
      const [before, mode] = fields[2 * index]!.slice(1).split(' ');
      return { path: fields[2 * index + 1]!, mode: mode!, isNew: before !== mode };
    });
  }

  async #ask(command: string, request: string, ending: string): Promise<string> {
    const session = this.#sessions.get(command) ?? new Session(['git', ...command.split(' ')], this.#place);
    this.#sessions.set(command, session);
    return (await session.ask(request, ending, ANSWER_LIMIT)).toString();
  }
}
