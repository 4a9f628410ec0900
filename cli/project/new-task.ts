import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../operator/errors.ts';
import { oneLine } from '../../operator/text.ts';
import { findById, MAIN_QUEUE, STATES, type TaskFolder } from './task-folders.ts';

export interface NewTask {
  title: string;
  /** Markdown under the title. */
  body?: string;
  /** Ids of other folders, or parts of ids that match only one. */
  after?: readonly string[];
  priority?: number;
  agent?: readonly string[];
  attempts?: number;
  timeout?: string;
}

const SLUG_LIMIT = 48;

export function slugOf(title: string): string {
  const words = title.toLowerCase().match(/[\p{L}\p{Nd}]+/gu) ?? [];
  return Array.from(words.join('-')).slice(0, SLUG_LIMIT).join('').replace(/-$/, '');
}

/** Makes a folder in 00_todo of the main queue. The first argument is what `taskFoldersOf` gives. */
export function createTaskFolder(
  { root, folders }: { root: string; folders: readonly TaskFolder[] },
  task: NewTask,
  now = new Date(),
): TaskFolder {
  const title = oneLine(task.title, 500);
  const id = `${now.toLocaleDateString('sv')}-${slugOf(title)}`;
  if (folders.some((folder) => folder.id === id)) throw new UserError(`The task ${id} exists.`, { exitCode: 2 });
  const after = (task.after ?? []).map((text) => findById(folders, text).id);
  const path = join(root, MAIN_QUEUE, STATES[0], id);
  mkdirSync(path, { recursive: true });
  writeFileSync(join(path, 'task.md'), `---\nafter: ${after.join(', ')}\n---\n# ${title}\n${task.body ?? ''}\n`);
  return { id, title, state: STATES[0], path, queue: MAIN_QUEUE };
}
