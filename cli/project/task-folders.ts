import { existsSync, mkdirSync, readdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UserError } from '../../operator/errors.ts';
import { oneLine, someOf } from '../../operator/text.ts';
import { readText } from './files.ts';
import { parseTaskText } from './front-matter.ts';

export const MAIN_QUEUE = '.agent/tasks';
export const STATES = ['00_todo', '10_in_progress', '50_blocked', '99_done'] as const;
export type State = (typeof STATES)[number] | 'xx_backlog';

export interface TaskFolder {
  /** The folder's name. */
  id: string;
  title: string;
  state: State;
  /** Absolute. */
  path: string;
  /** From the repository's root. */
  queue: string;
}

export function listTaskFolders(root: string, queues: readonly string[]): TaskFolder[] {
  return queues.flatMap((queue) =>
    [...STATES, 'xx_backlog' as const].flatMap((state) => {
      const folder = join(root, queue, state);
      return (existsSync(folder) ? readdirSync(folder) : []).map((id) => {
        const path = join(folder, id);
        return { id, title: oneLine(parseTaskText(readText(join(path, 'task.md'))).title ?? id), state, path, queue };
      });
    }),
  );
}

/** The one item with this exact id, or else the only one whose id contains the text. */
export function findById<Item extends { id: string }>(items: readonly Item[], text: string): Item {
  const exact = items.find(({ id }) => id === text);
  const matches = exact ? [exact] : items.filter(({ id }) => id.includes(text));
  const ids = [...new Set(matches.map(({ id }) => id))];
  if (matches[0] && ids.length === 1) return matches[0];
  const message = ids.length > 1 ? `"${text}" matches ${someOf(ids, 5)}.` : `No task matches "${text}".`;
  throw new UserError(message, { fix: 'give an id from roost tasks ls', exitCode: 2 });
}

/** Moves a folder to 99_done of its own queue, unless it is there. */
export function moveToDone(folder: TaskFolder): void {
  if (folder.state === '99_done') return;
  const done = join(dirname(dirname(folder.path)), '99_done');
  mkdirSync(done, { recursive: true });
  renameSync(folder.path, join(done, folder.id));
}
