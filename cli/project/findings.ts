import { UserError } from '../../operator/errors.ts';
import { compareText, oneLine, someOf } from '../../operator/text.ts';

export interface Place {
  /** From the repository's root, or absolute if it is outside. */
  file: string;
  line?: number | undefined;
}

/** A function, where working it out is slow: a search of every id, for each of thousands of mistakes. */
export type Fix = string | (() => string);

const PROBLEMS_SHOWN = 100;
const ITEMS_SHOWN = 10;

/** What the readers have to say, kept until all have run so that a person hears of every mistake at once. */
export class Findings {
  readonly #problems: (Place & { message: string; fix: Fix })[] = [];
  readonly #notes = new Map<string, Set<string>>();

  /** Returns undefined, which is what a reader gives for a thing that it refuses. */
  problem(place: Place, message: string, fix: Fix): undefined {
    this.#problems.push({ ...place, message, fix });
  }

  /** Items that share a heading become one note. */
  note(heading: string, item: string): void {
    this.#notes.set(heading, (this.#notes.get(heading) ?? new Set<string>()).add(item));
  }

  notes(): string[] {
    return [...this.#notes].map(([heading, items]) => oneLine(`${heading}: ${someOf([...items], ITEMS_SHOWN)}`, 2000));
  }

  throwProblems(): void {
    const count = this.#problems.length;
    const shown = this.#problems
      .toSorted((a, b) => compareText(a.file, b.file) || (a.line ?? 0) - (b.line ?? 0))
      .slice(0, PROBLEMS_SHOWN)
      .map(({ file, line, message, fix }) => ({
        message: oneLine(`${file}${line ? `:${line}` : ''}: ${message}`, 1000),
        fix: oneLine(typeof fix === 'string' ? fix : fix(), 1000),
      }));
    const [first] = shown;
    if (!first) return;
    if (count === 1) throw new UserError(first.message, { fix: first.fix, exitCode: 2 });
    const heading = `the project's files have ${count} mistakes${count > shown.length ? `; here are ${shown.length}` : ''}.`;
    const lines = shown.map(({ message, fix }) => `  ${message}\n    Fix: ${fix}`);
    throw new UserError([heading, ...lines].join('\n'), { exitCode: 2 });
  }
}
