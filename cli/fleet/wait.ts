import type { Site, Snapshot } from '../cluster/fleet.ts';
import { followFleet } from '../cluster/follow.ts';
import { patientJudge, type Verdict } from './verdict.ts';

export interface Waited {
  /** `running` means that the time ran out. */
  verdict: Verdict;
  snapshot: Snapshot;
}

export const EXIT_CODES: Record<Verdict, number> = { done: 0, failed: 1, running: 1, needsPerson: 3 };

/** Returns when nothing more can run. */
export function waitForFleet(
  site: Site,
  { timeoutMs = Infinity, show }: { timeoutMs?: number; show?: (snapshot: Snapshot) => void } = {},
): Promise<Waited> {
  const judge = patientJudge();
  const deadline = Date.now() + timeoutMs;
  return followFleet(site, (snapshot) => {
    show?.(snapshot);
    const verdict = judge(snapshot, Date.now());
    return verdict !== 'running' || Date.now() >= deadline ? { verdict, snapshot } : undefined;
  });
}
