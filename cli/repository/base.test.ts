import { expect, test } from 'vitest';
import { hasUncommittedEdits, localBase, shouldUpload } from './base.ts';
import { repository } from './testing/repository.ts';

const stored = (commit) => ({ base: { branch: 'main', commit } });
const main = (commit) => ({ branch: 'main', commit });

test("the Fleet's branch wins over the one that is checked out", async () => {
  const { git, sh, commit, first } = repository();
  sh('git switch -qc feature');
  const newer = commit('c.txt', 'c');
  expect(await localBase(git, 'main')).toEqual(main(first));
  expect(await localBase(git, undefined)).toEqual({ branch: 'feature', commit: newer });
  await expect(localBase(git, 'trunk')).rejects.toThrow('the branch trunk, which this repository lacks');
});

test('new commits and a history that was rewritten here are uploaded', async () => {
  const { git, sh, commit, first } = repository();
  const second = commit('c.txt', 'c');
  expect(await shouldUpload(git, main(second), stored(first))).toBe(true);
  expect(await shouldUpload(git, main(second), stored(second))).toBe(false);
  sh('git reset -q --hard HEAD~');
  expect(await shouldUpload(git, main(first), stored(second))).toBe(true);
});

test("another clone's commits are not taken away", async () => {
  const { git, sh, commit, first } = repository();
  const theirs = sh('git commit-tree -p HEAD -m theirs HEAD^{tree}');
  expect(await shouldUpload(git, main(first), stored(theirs))).toBe(false);
  const mine = commit('c.txt', 'c');
  await expect(shouldUpload(git, main(mine), stored(theirs))).rejects.toThrow('Another clone');
});

test('task folders are not uncommitted edits', async () => {
  const { git, sh, write } = repository();
  sh('mkdir .agent && touch .agent/fleet.yaml');
  expect(await hasUncommittedEdits(git)).toBe(false);
  write('a.txt', 'edited');
  expect(await hasUncommittedEdits(git)).toBe(true);
});
