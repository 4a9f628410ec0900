import { randomUUID } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { deriveName } from '../../crds/names.ts';
import { Serial } from '../serial.ts';
import { FLEET_LINE, FORMAT, type Base, type Commits, type Entry, type StoreEvent } from './entries.ts';
import { Journal } from './journal.ts';
import { Ledger } from './ledger.ts';
import { Repositories } from './repositories.ts';
import { TaskFiles } from './task-files.ts';

const refOf = (line: string) => (line === FLEET_LINE ? 'refs/roost/line' : `refs/roost/forks/${deriveName(line)}`);

/** One Fleet's durable state: its repositories, its journal, and its lines. */
export class Store {
  readonly dir: string;
  readonly repositories: Repositories;
  readonly ledger: Ledger;
  readonly files: TaskFiles;
  /** Paths of the base that the view lacks. */
  hidden: string[] = [];
  onEntry: (entry: Entry) => void = () => {};
  readonly #journal: Journal<Entry>;
  readonly #opening = new Serial();
  readonly #tips = new Map<string, string>();

  private constructor(dir: string, repositories: Repositories, journal: Journal<Entry>, ledger: Ledger) {
    this.dir = dir;
    this.repositories = repositories;
    this.#journal = journal;
    this.ledger = ledger;
    this.files = new TaskFiles(join(dir, 'tasks'));
  }

  /** Opens or creates a store, and settles what a kill left half done. */
  static async open(dir: string): Promise<Store> {
    await mkdir(join(dir, 'tasks'), { recursive: true });
    const ledger = new Ledger();
    const journal = await Journal.open<Entry>(join(dir, 'journal.jsonl'), (entry) => ledger.apply(entry));
    let repositories: Repositories | undefined;
    try {
      repositories = await Repositories.open(dir);
      const store = new Store(dir, repositories, journal, ledger);
      if (!ledger.storeId) store.record({ type: 'created', id: randomUUID(), format: FORMAT });
      if (ledger.base) store.hidden = await repositories.hiddenIn(ledger.base.real);
      for (const line of ledger.lines.keys()) await store.settle(line);
      return store;
    } catch (error) {
      await Promise.all([repositories?.close(), journal.close()]);
      throw error;
    }
  }

  get view() {
    return this.repositories.view;
  }

  record(event: StoreEvent, at = Date.now()): void {
    const entry = { ...event, at };
    this.#journal.append(entry);
    this.ledger.apply(entry);
    this.onEntry(entry);
  }

  flush(): Promise<void> {
    return this.#journal.flush();
  }

  /** Makes a commit that the real repository already has the base. Lines follow in their own time. */
  async setBase(next: Omit<Base, 'view'>): Promise<void> {
    const commits = await this.repositories.toView(next.real, this.ledger.base);
    await this.repositories.real.run(['update-ref', 'refs/roost/base', next.real]);
    this.hidden = await this.repositories.hiddenIn(next.real);
    this.record({ type: 'based', base: { ...next, ...commits } });
    await this.flush();
  }

  /** In the view. A line that nothing has landed on yet is the base. */
  tip(line: string): string {
    return this.#tips.get(line) ?? this.ledger.base!.view;
  }

  /** Whether the line stands on today's base. */
  isCurrent(line: string): boolean {
    const from = this.ledger.lines.get(line);
    return !from || from.real === this.ledger.base?.real;
  }

  /** Gives a line its own ref, if it has none yet. */
  openLine(line: string): Promise<void> {
    return this.#opening.run(async () => {
      if (this.ledger.lines.has(line)) return;
      const { real, view } = this.ledger.base!;
      await this.view.run(['update-ref', refOf(line), view]);
      this.#tips.set(line, view);
      this.record({ type: 'followed', line, from: { real, view } });
    });
  }

  /** A compare-and-swap. With `from`, the line now stands on that base. */
  async moveLine(line: string, expected: string, next: string, from?: Commits): Promise<void> {
    await this.view.moveRef(refOf(line), next, expected);
    this.#tips.set(line, next);
    if (from) this.record({ type: 'followed', line, from });
  }

  /** Reads a line from git, which is the record, after a move that may or may not have happened. */
  async settle(line: string): Promise<void> {
    const tip = await this.view.resolve(refOf(line));
    if (!tip) throw new Error(`The store has lost ${refOf(line)}.`);
    this.#tips.set(line, tip);
    for (const { id, candidate, line: its } of Array.from(this.ledger.landing.values())) {
      if (its === line && candidate && (await this.view.isAncestor(candidate, tip))) {
        this.record({ type: 'landed', task: id });
      }
    }
  }

  async close(): Promise<void> {
    await this.repositories.close();
    await this.#journal.close();
  }
}
