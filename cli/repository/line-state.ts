import { setTimeout as sleep } from 'node:timers/promises';
import { holds } from '../../crds/conditions.ts';
import { UserError } from '../../operator/errors.ts';
import type { LineState, StoreState } from '../../operator/routes.ts';
import { someOf } from '../../operator/text.ts';
import { whyOf } from '../board/standing.ts';
import { listForks, requireFleet, type Site } from '../cluster/fleet.ts';
import { getStore } from '../cluster/operator.ts';
import { printNote } from '../output.ts';
import { mergeCommand, roost } from '../suggest.ts';
import type { Base } from './base.ts';
import { lineRef } from './lines.ts';

export function lineOf(site: Site, { lines }: StoreState, fork: string | undefined): LineState {
  const line = lines.find((one) => one.fork === fork);
  if (line) return line;
  const forks = lines.flatMap((one) => one.fork ?? []);
  throw new UserError(`The fork ${fork} has no line${forks.length > 0 ? `; ${someOf(forks, 8)} do` : ''}.`, {
    fix: mergeCommand(site, forks[0]),
    exitCode: 2,
  });
}

/** Waits while the line is replayed and gated on a base that has moved. */
export async function settle(site: Site, first: StoreState, fork: string | undefined): Promise<StoreState> {
  let store = first;
  for (let polls = 1; lineOf(site, store, fork).state === 'following'; polls++) {
    if (polls === 5) printNote(`${store.base?.branch} has moved, so the work is being replayed on it and gated again.`);
    if (polls > 10) {
      const fleet = await requireFleet(site);
      if (fleet.spec.stopped) {
        const fix = roost(site, 'fleet up');
        throw new UserError('The work must be gated on your new commits, and the Fleet is down.', { fix, exitCode: 3 });
      }
      const gates = (await listForks(site)).filter(({ spec }) => spec.role === 'Gate');
      if (gates[0] && gates.every((gate) => holds(gate, 'Stalled'))) {
        throw new UserError(`The work cannot be gated on your new commits. ${whyOf(gates[0])}`, { exitCode: 3 });
      }
    }
    await sleep(Math.min(1000, 40 * polls));
    store = await getStore(site);
  }
  return store;
}

/** Why the branch cannot simply move to the line's tip. */
export function diverged(site: Site, line: LineState, { branch }: Base): UserError {
  const again = mergeCommand(site, line.fork);
  const byHand = `merge the two yourself, ungated: git merge ${lineRef(site, line)}`;
  if (line.state === 'stuck') {
    return new UserError(`The work does not fit on your ${branch}. ${line.problem}`, {
      fix: `mend ${branch}, or ${byHand}; then: ${again}`,
      exitCode: 3,
    });
  }
  return new UserError(
    `Your ${branch} has commits that the Fleet's remote lacks, so the work was not gated with them.`,
    {
      fix: `push them and run ${again}, or ${byHand}`,
      exitCode: 3,
    },
  );
}
