import { setTimeout as sleep } from 'node:timers/promises';
import { idOf, TASK_TRAILER } from '../../crds/names.ts';
import { UserError } from '../../operator/errors.ts';
import type { Git } from '../../operator/git/git.ts';
import type { LineState, StoreState } from '../../operator/routes.ts';
import { confirm } from '../ask.ts';
import { count } from '../board/standing.ts';
import { listTasks, requireFleet, type Site } from '../cluster/fleet.ts';
import { fetchBase } from '../cluster/operator.ts';
import { requireRepository } from '../cluster/site.ts';
import { print, printNote, say } from '../output.ts';
import { taskFoldersOf } from '../project/project.ts';
import { moveToDone } from '../project/task-folders.ts';
import { table } from '../table.ts';
import { mergeCommand, roost, shellWord } from '../suggest.ts';
import { localBase, requireWholeHistory, shouldUpload, short, uploadBase, type Base } from './base.ts';
import { fastForward } from './fast-forward.ts';
import { diverged, lineOf, settle } from './line-state.ts';
import { anotherRepository, copyLines, sharesHistory, visitStore } from './lines.ts';

export interface MergeOptions {
  fork?: string;
  dryRun?: boolean;
  yes?: boolean;
}

const STATUS_LAG_MS = 3000;
const COMMITS_SHOWN = 40;

async function showIncoming(git: Git, local: Base, line: LineState, source: string): Promise<void> {
  const range = `${local.commit}..${line.tip}`;
  const format = `--format=%h%x1f%(trailers:key=${TASK_TRAILER},valueonly,separator=%x2C)%x1f%s`;
  const log = await git.fields(['log', '-z', '--reverse', '--no-show-signature', format, range]);
  // Three dots, so that commits which only the user has do not read as undone.
  const change = await git.text(['diff', '--shortstat', `${local.commit}...${line.tip}`]);
  say([`${source} → ${local.branch}`, count(log.length, 'commit'), change.trim()].filter(Boolean).join(' · '));
  print(table(log.slice(0, COMMITS_SHOWN).map((commit) => commit.split('\x1f'))));
  if (log.length > COMMITS_SHOWN) print(`and ${log.length - COMMITS_SHOWN} more`);
  print(`To read the changes: git diff ${short(local.commit)}...${short(line.tip)}`);
}

/** It goes by the statuses too, so it finishes what an interrupted merge left undone. */
async function fileAsDone(site: Site, git: Git, taken: readonly string[], expectStatus: boolean): Promise<void> {
  const deadline = Date.now() + (expectStatus ? STATUS_LAG_MS : 0);
  let tasks = await listTasks(site);
  while (Date.now() < deadline && tasks.some((task) => taken.includes(idOf(task)) && !task.status.merged)) {
    await sleep(100);
    tasks = await listTasks(site);
  }
  const merged = new Set([...taken, ...tasks.filter(({ status }) => status.merged).map(idOf)]);
  const { folders } = await taskFoldersOf(git.dir);
  const due = folders.filter(({ id, state }) => merged.has(id) && state !== '99_done');
  for (const folder of due) moveToDone(folder);
  if (due.length > 0) print(`Moved ${count(due.length, 'task folder')} to 99_done.`);
}

async function ownStore(site: Site, git: Git): Promise<StoreState & { base: Base }> {
  const store = await visitStore(site);
  if (!store.base) throw new UserError(`The Fleet ${site.name} has no base yet.`, { fix: roost(site, 'fleet up') });
  await requireWholeHistory(git);
  if (!(await sharesHistory(git, store))) throw anotherRepository(site);
  return { ...store, base: store.base };
}

/** Shows what a merge would bring, and returns whether that is anything. */
async function preview(site: Site, git: Git, local: Base, line: LineState, willFollow: boolean): Promise<boolean> {
  const source = line.fork ?? site.name;
  if (await git.isAncestor(line.tip, local.commit)) {
    say(`Nothing to merge: ${local.branch} has all that ${source} has landed.`);
    return false;
  }
  if (!willFollow && !(await git.isAncestor(local.commit, line.tip))) throw diverged(site, line, local);
  await showIncoming(git, local, line, source);
  if (willFollow) printNote(`${local.branch} has moved, so a merge first replays this work on it and gates it again.`);
  return true;
}

/** Fast-forwards the local base branch to a line that was gated on it. */
export async function merge(site: Site, { fork, dryRun, yes }: MergeOptions): Promise<void> {
  const git = requireRepository(site);
  const { url } = (await requireFleet(site)).spec.repository;
  const first = await ownStore(site, git);
  const local = await localBase(git, first.base.branch);
  const again = mergeCommand(site, fork);
  let store: StoreState = first;
  let line = lineOf(site, store, fork);

  if (dryRun) {
    const willFollow = line.state === 'following' || (!url && (await shouldUpload(git, local, store)));
    if (await preview(site, git, local, line, willFollow)) say(`Nothing was merged. To take it: ${again}`);
  } else {
    store = await settle(site, url ? await fetchBase(site) : await uploadBase(site, git, local, store), fork);
    if (store !== first) await copyLines(site, store);
    line = lineOf(site, store, fork);
    if (await preview(site, git, local, line, false)) {
      const question = { yes, nothing: 'Nothing was merged', again: mergeCommand(site, fork, ' --yes') };
      await confirm(`Fast-forward ${local.branch}?`, question);
      await fastForward(git, local, line.tip, again);
      say(`Merged ${count(line.tasks.length, 'task')}: ${local.branch} is at ${short(line.tip)}.`);
      if (url) say(`The tasks read as merged once the remote has them: git push origin ${shellWord(local.branch)}`);
      else store = await uploadBase(site, git, { ...local, commit: line.tip }, store);
    }
    await fileAsDone(site, git, line.tasks, !url);
  }

  for (const other of store.lines.filter((one) => one.fork !== fork && one.tasks.length > 0)) {
    say(
      `${other.fork ?? site.name} has ${count(other.tasks.length, 'task')} to merge: ${mergeCommand(site, other.fork)}`,
    );
  }
}
