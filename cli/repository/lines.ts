import { deriveName } from '../../crds/names.ts';
import { UserError } from '../../operator/errors.ts';
import type { Git } from '../../operator/git/git.ts';
import type { LineState, StoreState } from '../../operator/routes.ts';
import type { Site } from '../cluster/fleet.ts';
import { downloadCommit, getStore } from '../cluster/operator.ts';
import { roost } from '../suggest.ts';

/** They travel in a url. */
const MOST_HAVES = 100;

export function lineRef({ name }: Site, { fork }: Pick<LineState, 'fork'>): string {
  return `refs/roost/${name}/${fork === undefined ? 'line' : `fork/${deriveName(fork)}`}`;
}

/** The commits that these names stand for, of those that the repository has. */
export async function knownCommits(git: Git, names: readonly string[]): Promise<string[]> {
  if (names.length === 0) return [];
  const input = names.map((name) => `${name}^{commit}\n`).join('');
  const answers = await git.lines(['cat-file', '--batch-check=%(objectname)'], { input });
  return [...new Set(answers.filter((answer) => !answer.endsWith(' missing')))];
}

export async function sharesHistory(git: Git, { base }: StoreState): Promise<boolean> {
  return base !== undefined && (await knownCommits(git, base.roots)).length > 0;
}

export function anotherRepository(site: Site): UserError {
  return new UserError(`The Fleet ${site.name} in ${site.namespace} holds another repository.`, {
    fix: `give this one its own "name:" in .agent/fleet.yaml, or remove that one: ${roost(site, 'fleet rm')}`,
    exitCode: 2,
  });
}

/** From within the Fleet's repository, copies its lines to refs/roost/, where they outlive the cluster. */
export async function copyLines(site: Site, store: StoreState): Promise<StoreState> {
  const { git } = site;
  if (!git || !store.base || !(await sharesHistory(git, store))) return store;
  const { branch, commit: base } = store.base;
  const refs = store.lines.map((line) => lineRef(site, line));
  const tips = [...store.lines.map(({ tip }) => tip), base];
  const known = await knownCommits(git, [...tips, ...refs, `refs/heads/${branch}`]);
  for (const tip of tips) {
    if (known.includes(tip)) continue;
    await downloadCommit(site, git, tip, known.slice(-MOST_HAVES));
    known.push(...(await knownCommits(git, tips)).filter((commit) => !known.includes(commit)));
  }
  // A line is rewritten when its base moves, so its earlier tips go to a reflog.
  const input = store.lines.map(({ tip }, index) => `update ${refs[index]} ${tip}\n`).join('');
  await git.run(['update-ref', '--create-reflog', '-m', 'roost: copy the line', '--stdin'], { input });
  return store;
}

export async function visitStore(site: Site): Promise<StoreState> {
  return copyLines(site, await getStore(site));
}
