import type { FleetStatus } from '../../crds/fleet.ts';
import { idOf, LABELS } from '../../crds/names.ts';
import type { Task } from '../../crds/task.ts';
import { usableRungs } from '../dispatch/choose-agent.ts';
import type { Snapshot } from '../dispatch/snapshot.ts';
import { ready, stalled, stallOf, working, type Verdict } from '../verdict.ts';

export interface Seen extends Pick<Snapshot, 'fleet' | 'obstacle' | 'forks' | 'preset' | 'accounts'> {
  /** Why the last fetch failed. Work goes on meanwhile, from the base that the store has. */
  fetchTrouble: Verdict | undefined;
  /** Why a line cannot follow the base. */
  stuckLine: Verdict | undefined;
  /** Why one of its own Forks could not be made. */
  forkRefusal: Verdict | undefined;
  /** Forks of its own that do not exist yet. */
  missingForks: number;
}

export function fleetVerdict(seen: Seen): Verdict {
  const { fleet, forks, obstacle, fetchTrouble, forkRefusal, stuckLine, missingForks } = seen;
  const trouble = obstacle ?? fetchTrouble ?? forkRefusal;
  if (trouble) return trouble;
  if (fleet.spec.stopped) return ready('Stopped', 'It is down, and keeps all its work. Start it: roost fleet up');

  const rungs = fleet.spec.agent && usableRungs(fleet.spec.agent, seen);
  if (rungs && !Array.isArray(rungs)) return rungs;
  const broken = forks.find(stallOf);
  if (broken) return stalled(stallOf(broken)!.reason, `${idOf(broken)}: ${stallOf(broken)!.message}`);
  if (stuckLine) return stuckLine;

  const starting = missingForks + forks.filter(({ status }) => (status.phase ?? 'Starting') === 'Starting').length;
  if (starting > 0)
    return working('ForksStarting', `${starting} of its forks ${starting === 1 ? 'is' : 'are'} starting.`);
  if (fleet.spec.suspend) return ready('Paused', 'No new attempt starts. Go on: roost fleet resume');
  return ready('Ready', 'It takes Tasks.');
}

export function fleetFigures({ fleet, forks }: Seen, tasks: readonly Task[]): Partial<FleetStatus> {
  const phases: Record<string, number> = {};
  for (const { status } of tasks) phases[status.phase ?? 'Pending'] = (phases[status.phase ?? 'Pending'] ?? 0) + 1;
  return {
    replicas: forks.filter(({ spec }) => spec.role === 'Pool').length,
    selector: `${LABELS.fleet}=${fleet.metadata.name},${LABELS.role}=Pool`,
    tasks: phases,
    progress: `${phases.Done ?? 0}/${tasks.length}`,
  };
}
