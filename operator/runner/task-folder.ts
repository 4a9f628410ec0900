import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deriveName } from '../../crds/names.ts';
import { TASK_FILE_LIMITS, TASK_FILE_NAME } from '../../crds/task.ts';
import type { WorkOrder } from './protocol.ts';

const STATES = { open: '10_in_progress', done: '99_done', blocked: '50_blocked' } as const;

/** A Task's folder in the clone. Where the agent leaves it says how the work went. */
export class TaskFolder {
  readonly #queue: string;
  readonly #name: string;
  readonly #laid: Record<string, string>;

  constructor(clone: string, { id, prompt, files, feedback }: WorkOrder['task']) {
    this.#queue = join(clone, '.agent/tasks');
    this.#name = /^\.\.?$/.test(id) || Buffer.byteLength(id) > 255 ? deriveName(id) : id;
    this.#laid = { ...files, 'task.md': prompt, ...(feedback && { 'feedback.md': feedback }) };
  }

  path(state: keyof typeof STATES = 'open'): string {
    return join(this.#queue, STATES[state], this.#name);
  }

  lay(): void {
    for (const state of Object.values(STATES)) {
      // A move into a missing folder would rename the Task to that folder.
      mkdirSync(join(this.#queue, state), { recursive: true });
      // The repository may track its queue, and a copy there would read as the agent's answer.
      rmSync(join(this.#queue, state, this.#name), { recursive: true, force: true });
    }
    mkdirSync(this.path());
    for (const [name, text] of Object.entries(this.#laid)) writeFileSync(join(this.path(), name), text);
  }

  state(): 'open' | 'done' | 'blocked' {
    return (['blocked', 'done'] as const).find((state) => existsSync(this.path(state))) ?? 'open';
  }

  /** The text files that the agent wrote or changed. Of a long one, only the end is kept. */
  notes(): Record<string, string> {
    const dir = this.path(this.state());
    if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) return {};
    const notes = readdirSync(dir, { withFileTypes: true })
      .filter((entry) => entry.isFile() && TASK_FILE_NAME.test(entry.name))
      .filter(({ name }) => name !== 'task.md' && name !== 'feedback.md' && statSync(join(dir, name)).size < 2 ** 22)
      .map(({ name }) => [name, readFileSync(join(dir, name), 'utf8').slice(-TASK_FILE_LIMITS.characters)] as const)
      .filter(([name, text]) => text !== this.#laid[name] && !text.includes('\0'));
    return Object.fromEntries(notes.slice(0, TASK_FILE_LIMITS.count));
  }
}
