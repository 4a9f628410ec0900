import type { CommonStatus, Condition } from '../crds/common.ts';

/** `working`: it will go on by itself. `stalled`: it needs a person. `resting`: a person stopped it. */
export interface Verdict {
  kind: 'ready' | 'working' | 'stalled' | 'resting';
  /** CamelCase, and part of the API. */
  reason: string;
  /** A sentence, with the fix if there is one. */
  message: string;
}

const verdict = (kind: Verdict['kind']) => (reason: string, message: string) => ({ kind, reason, message }) as Verdict;
export const ready = verdict('ready');
export const working = verdict('working');
export const stalled = verdict('stalled');
export const resting = verdict('resting');

export function timestamp(milliseconds: number): string {
  return new Date(milliseconds).toISOString().replace(/\.\d+Z$/, 'Z');
}

const EXTRA: Partial<Record<Verdict['kind'], Condition['type']>> = { working: 'Reconciling', stalled: 'Stalled' };

/** The one place where a verdict becomes conditions, for all four kinds. */
export function conditionsFrom(
  object: { metadata: { generation: number }; status: CommonStatus },
  { kind, reason, message }: Verdict,
  now: number,
): CommonStatus {
  const observedGeneration = object.metadata.generation;
  const condition = (type: Condition['type'], status: Condition['status']): Condition => {
    const before = object.status.conditions?.find((other) => other.type === type && other.status === status);
    const lastTransitionTime = before?.lastTransitionTime ?? timestamp(now);
    return { type, status, reason, message, lastTransitionTime, observedGeneration };
  };
  const extra = EXTRA[kind];
  const conditions = [condition('Ready', kind === 'ready' ? 'True' : 'False')];
  return { observedGeneration, conditions: extra ? [...conditions, condition(extra, 'True')] : conditions };
}

/** The verdict that an object's status shows, if it shows a stall. */
export function stallOf({ status }: { status: CommonStatus }): Verdict | undefined {
  const condition = status.conditions?.find(({ type }) => type === 'Stalled');
  return condition && stalled(condition.reason, condition.message);
}
