import type { CommonStatus, Condition } from './common.ts';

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
