import type { BusyGit, CommitText } from '../git/busy-git.ts';
import type { Commits } from '../store/entries.ts';
import { taskIdIn } from './message.ts';
import { replay } from './replay.ts';

interface LineCommit extends CommitText {
  parent: string;
  tree: string;
  task: string | undefined;
}

/** A line's own commits that `base` lacks, oldest first. `from` is the base that the line stands on. */
export async function undelivered(view: BusyGit, tip: string, from: string, base: string): Promise<LineCommit[]> {
  if (tip === from || tip === base) return [];
  const entries = await view.fields(['log', '-z', '--reverse', '--format=%P %T %at %B', tip, `^${from}`, `^${base}`]);
  return entries.map((entry) => {
    const [, parent, tree, time, message] = /^(\S+) (\S+) (\S+) (.*)$/s.exec(entry)!;
    return { parent: parent!, tree: tree!, authoredAt: Number(time), message: message!, task: taskIdIn(message!) };
  });
}

export type Followed =
  /** `isNew`: its tree has not been gated. */
  { tip: string; isNew: boolean } | { task: string | undefined; conflicts: string[] };

/**
 * Where a line would stand on a new base. Only commits that were never delivered are replayed: comparing content
 * instead would bring back what the user has reverted.
 */
export async function rebuild(view: BusyGit, tip: string, from: Commits, base: Commits): Promise<Followed> {
  const commits = await undelivered(view, tip, from.view, base.view);
  if (commits[0]?.parent === base.view) return { tip, isNew: false };

  let head = base.view;
  for (const commit of commits) {
    const { tree, conflicts } = await replay(view, { base: commit.parent, tree: commit.tree }, head);
    if (conflicts.length > 0) return { task: commit.task, conflicts };
    const [before, originally] = [await view.treeOf(head), await view.treeOf(commit.parent)];
    // The user has taken this change some other way, such as a cherry-pick.
    if (tree === before && commit.tree !== originally) continue;
    head = await view.writeCommit(tree, head, commit);
  }
  return { tip: head, isNew: head !== base.view };
}
