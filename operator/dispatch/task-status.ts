import type { Task, TaskStatus } from '../../crds/task.ts';
import type { TaskRecord } from '../store/record.ts';
import { conditionsFrom, timestamp, type Verdict } from '../verdict.ts';
import { phaseOf } from './progress.ts';

/** A Task's status is a copy: all of it is drawn from the journal's record, and from what the Task waits for. */
export function taskStatus(task: Task, record: TaskRecord | undefined, verdict: Verdict, now: number): TaskStatus {
  const phase = verdict.reason === 'RateLimited' && verdict.kind === 'working' ? 'Waiting' : phaseOf(task, record);
  const status = { ...conditionsFrom(task, verdict, now), phase };
  if (!record) return { ...status, attempts: 0 };
  const history = record.history.map(({ at, ...launch }) => ({ ...launch, at: timestamp(at) }));
  return {
    ...status,
    attempts: record.charged + Number(record.state !== 'returned'),
    launches: record.launches,
    fork: record.attempt.fork,
    agent: record.attempt.agent,
    startedAt: timestamp(record.startedAt),
    ...(record.state === 'landed' && { landedAt: timestamp(record.since), merged: record.merged ?? false }),
    ...(history.length > 0 && { history }),
  };
}
