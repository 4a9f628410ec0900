import type { CommonStatus, Condition } from './common.ts';
import type { Task } from './task.ts';

interface Reported {
  metadata: { generation: number };
  status?: CommonStatus;
}

export function conditionOf(object: Reported, type: Condition['type']): Condition | undefined {
  return object.status?.conditions?.find((condition) => condition.type === type);
}

export function holds(object: Reported, type: Condition['type']): boolean {
  return conditionOf(object, type)?.status === 'True';
}

/** Whether the status describes the spec as it is now. */
export function isObserved(object: Reported): boolean {
  return object.status?.observedGeneration === object.metadata.generation;
}

/** Nothing more will happen to it. A Failed Task is not finished: it can be given more attempts. */
export function isFinished({ status }: Task): boolean {
  return status.phase === 'Done' || status.phase === 'Cancelled';
}
