import type { Git } from '../git/git.ts';
import type { Change } from '../git/busy-git.ts';
import type { Setback } from '../store/entries.ts';
import { isShadowed } from '../store/shadow.ts';
import { oneLine, someOf } from '../text.ts';

const DELETED = '000000';
const NESTED_REPOSITORY = '160000';

/** Of these files, the ones in which conflict markers are left. */
export async function stillMarked(view: Git, tree: string, paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const args = ['--literal-pathspecs', 'grep', '-l', '-z', '-E', '^(<{7}|>{7}) [0-9a-f]{40}', tree, '--', ...paths];
  return (await view.fields(args, { ok: [0, 1] })).map((name) => name.slice(tree.length + 1));
}

export function listPaths(paths: readonly string[]): string {
  return oneLine(someOf(paths), 400);
}

/** Why a change may not land, whatever the gate would say. `hidden` are the base's shadowed paths. */
export function refusalOf(changes: readonly Change[], hidden: readonly string[], marked: readonly string[]) {
  const foldersAbove = (path: string) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
  // A file in the place of such a folder would delete what is hidden in it.
  const hiding = new Set(hidden.flatMap(foldersAbove));
  const paths = (test: (change: Change) => boolean) => changes.filter(test).map(({ path }) => path);
  const refuse = (message: string): Setback => ({ reason: 'Refused', message });

  const shadowed = paths(({ path, mode }) => isShadowed(path) || (mode !== DELETED && hiding.has(path)));
  if (shadowed.length > 0) {
    return refuse(
      `The change touches ${listPaths(shadowed)}, which is hidden as a secret. Use another name, or leave it out.`,
    );
  }
  const nested = paths(({ mode, isNew }) => isNew && mode === NESTED_REPOSITORY);
  if (nested.length > 0) {
    return refuse(`${listPaths(nested)} is a git repository of its own, whose files would not land. Remove its .git.`);
  }
  return marked.length > 0 ? refuse(`The conflict markers are still in ${listPaths(marked)}.`) : undefined;
}
