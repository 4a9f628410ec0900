import { expect, test } from 'vitest';
import { task } from '../board/testing/objects.ts';
import { nextCommand } from './describe.ts';

test("an agent's question leads to the file that takes the answer", () => {
  const asking = task('a', 'Waiting', { mood: 'stalled', launches: 1 });
  asking.status.conditions[0].reason = 'NeedsDecision';
  const next = (folder) => nextCommand({ options: {} }, { id: 'a', state: 'needs you', task: asking, folder });
  expect(next({ path: '/shop/a' })).toBe('add your answer to /shop/a/task.md, then: roost fleet up');
  expect(next(undefined)).toBe('roost tasks logs a');
});
