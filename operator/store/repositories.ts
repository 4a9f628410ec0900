import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { BusyGit } from '../git/busy-git.ts';
import { copyObjects } from '../git/packs.ts';
import { Serial } from '../serial.ts';
import type { Commits } from './entries.ts';
import { Journal } from './journal.ts';
import { rewrite } from './rewrite.ts';
import { isShadowed } from './shadow.ts';

// Results and checkpoints are named by the journal, not by refs, so git must never collect garbage by itself.
const CONFIG = `[core]
	repositoryformatversion = 0
	bare = true
	fsync = committed,reference
	looseCompression = 1
[pack]
	compression = 1
	threads = 1
[gc]
	auto = 0
[maintenance]
	auto = false
[repack]
	writeBitmaps = false
	updateServerInfo = false
`;

async function openRepository(dir: string): Promise<BusyGit> {
  await mkdir(dir, { recursive: true });
  // The operator is the only writer, so a lock at its start is what a kill left behind.
  const refs = await readdir(join(dir, 'refs'), { recursive: true }).catch(() => []);
  const names = [...(await readdir(dir)), ...refs.map((name) => join('refs', name))];
  await Promise.all(names.filter((name) => name.endsWith('.lock')).map((name) => rm(join(dir, name))));
  const git = new BusyGit(dir);
  await writeFile(join(dir, 'config'), CONFIG);
  await git.run(['init', '--quiet', '--bare', '--template=']);
  return git;
}

/**
 * The real history, and the view of it that sandboxes get: a repository of its own, without the shadowed paths.
 * Work is merged and gated on the view. Its real commits are derived only when someone asks for them.
 */
export class Repositories {
  readonly real: BusyGit;
  readonly view: BusyGit;
  /** Real commit to view commit, for those whose ids differ. */
  readonly #twins: Map<string, string>;
  readonly #twinsFile: Journal<[string, string]>;
  readonly #rewriting = new Serial();

  private constructor(real: BusyGit, view: BusyGit, twins: Map<string, string>, twinsFile: Journal<[string, string]>) {
    this.real = real;
    this.view = view;
    this.#twins = twins;
    this.#twinsFile = twinsFile;
  }

  static async open(dir: string): Promise<Repositories> {
    const [real, view] = await Promise.all([
      openRepository(join(dir, 'real.git')),
      openRepository(join(dir, 'view.git')),
    ]);
    const twins = new Map<string, string>();
    const file = await Journal.open<[string, string]>(join(dir, 'twins.jsonl'), (pair) => twins.set(...pair));
    return new Repositories(real, view, twins, file);
  }

  /** Brings a real commit into the view. The work is in proportion to what `known` lacks. */
  toView(real: string, known: Commits | undefined): Promise<Commits> {
    return this.#rewriting.run(async () => {
      const rules = { drops: isShadowed, parentFor: (parent: string) => this.#twins.get(parent) };
      for (const pair of await rewrite(this.real, real, known ? [known.real] : [], rules)) {
        this.#twinsFile.append(pair);
        this.#twins.set(...pair);
      }
      await this.#twinsFile.flush();
      const view = this.#twins.get(real) ?? real;
      await copyObjects(this.real, this.view, { wants: [view], haves: known ? [known.view] : [] });
      return { real, view };
    });
  }

  /** The real twin of a line's tip: the same changes on `from.real`, whose shadowed entries so stay as they are. */
  toReal(tip: string, from: Commits): Promise<string> {
    return this.#rewriting.run(async () => {
      if (tip === from.view) return from.real;
      await copyObjects(this.view, this.real, { wants: [tip], haves: [from.view] });
      if (from.real === from.view) return tip;
      const rules = {
        drops: () => false,
        parentFor: (parent: string) => (parent === from.view ? from.real : undefined),
      };
      return new Map(await rewrite(this.real, tip, [from.view], rules)).get(tip)!;
    });
  }

  async hiddenIn(real: string): Promise<string[]> {
    return (await this.real.fields(['ls-tree', '-r', '-z', '--name-only', real])).filter(isShadowed);
  }

  /** Loose objects slow every step. A geometric repack takes them all, whether or not a ref leads to them. */
  async repack(): Promise<void> {
    for (const git of [this.view, this.real]) await git.run(['repack', '--quiet', '-d', '--geometric=2']);
  }

  close(): Promise<void> {
    return this.#rewriting.run(() => this.#twinsFile.close());
  }
}
