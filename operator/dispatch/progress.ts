import { createHash } from 'node:crypto';
import { idOf } from '../../crds/names.ts';
import type { Phase, Task } from '../../crds/task.ts';
import { FLEET_LINE } from '../store/entries.ts';
import type { TaskRecord } from '../store/record.ts';
import { compareText } from '../text.ts';

export function promptHash(task: Task): string {
  return createHash('sha256').update(task.spec.prompt).digest('base64url').slice(0, 16);
}

export function lineOf(task: Task): string {
  return task.spec.fork ?? FLEET_LINE;
}

/** A Task that was deleted and made again, as GitOps tools do, is the same work only if it asks for the same thing. */
export function recordOf(task: Task, records: ReadonlyMap<string, TaskRecord>): TaskRecord | undefined {
  const record = records.get(idOf(task));
  if (!record || record.uid === task.metadata.uid) return record;
  const isSame = record.state === 'landed' && record.promptHash === promptHash(task);
  return isSame && (record.merged || record.line === lineOf(task)) ? record : undefined;
}

export function phaseOf(task: Task, record: TaskRecord | undefined): Phase {
  // Finished work never runs again, even when the store no longer remembers it.
  if (record ? record.state === 'landed' : task.status.phase === 'Done') return 'Done';
  // A cancelled Task keeps these phases until it has really stopped, so that "Cancelled" never turns into "Done".
  if (record?.state === 'running') return 'Running';
  if (record?.state === 'landing') return 'Landing';
  if (task.spec.cancel) return 'Cancelled';
  if (record?.state === 'blocked' && record.promptHash === promptHash(task)) return 'Waiting';
  return record && record.charged >= task.spec.attempts ? 'Failed' : 'Pending';
}

/** Higher priority first; then older; then by id. */
export function inQueueOrder(tasks: readonly Task[]): Task[] {
  return tasks.toSorted(
    (a, b) =>
      b.spec.priority - a.spec.priority ||
      compareText(a.metadata.creationTimestamp, b.metadata.creationTimestamp) ||
      compareText(idOf(a), idOf(b)),
  );
}
