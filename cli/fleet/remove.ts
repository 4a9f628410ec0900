import type { Fleet } from '../../crds/fleet.ts';
import { idOf, LABELS } from '../../crds/names.ts';
import { messageOf, UserError } from '../../operator/errors.ts';
import { FLEETS, FORKS, PRESETS, TASKS } from '../../operator/kube/resources.ts';
import { someOf } from '../../operator/text.ts';
import { confirm } from '../ask.ts';
import { count } from '../board/standing.ts';
import { listTasks, membersOf, patchFleet, requireFleet, type Site } from '../cluster/fleet.ts';
import { printNote, say } from '../output.ts';
import { visitStore } from '../repository/lines.ts';
import { mergeCommand, roost } from '../suggest.ts';

async function refuseIfAtWork(site: Site, fleet: Fleet): Promise<void> {
  const forced = `or delete it anyway: ${roost(site, 'fleet rm --force')}`;
  const running = (await listTasks(site)).filter(
    ({ status }) => status.phase === 'Running' || status.phase === 'Landing',
  );
  if (running.length > 0) {
    throw new UserError(`Nothing was deleted, since work is under way: ${someOf(running.map(idOf))}.`, {
      fix: `${roost(site, fleet.spec.stopped ? 'fleet up' : 'fleet wait')}, ${forced}`,
    });
  }
  // The store is asked, since a line may hold the work of a Task that has been deleted.
  const unmerged = fleet.status.base ? (await visitStore(site)).lines.filter(({ tasks }) => tasks.length > 0) : [];
  if (unmerged[0]) {
    throw new UserError(
      `Nothing was deleted, since work is unmerged: ${someOf(unmerged.flatMap(({ tasks }) => tasks))}.`,
      {
        fix: `${mergeCommand(site, unmerged[0].fork)}, ${forced}`,
      },
    );
  }
}

export async function removeFleet(site: Site, { yes, force }: { yes?: boolean; force?: boolean }): Promise<void> {
  const { kube, namespace, name } = site;
  const fleet = await requireFleet(site);
  if (!force) await refuseIfAtWork(site, fleet);
  const what = `the Fleet ${name} in ${namespace}, with its ${count((await listTasks(site)).length, 'task')}`;
  const again = roost(site, `fleet rm --yes${force ? ' --force' : ''}`);
  await confirm(`Delete ${what}?`, { yes, nothing: 'Nothing was deleted', again });
  // Work may have started while the question stood.
  if (!force && !yes) await refuseIfAtWork(site, fleet);
  if (force && site.git && fleet.status.base) {
    await visitStore(site).catch((error: unknown) => printNote(`Its lines were not copied here. ${messageOf(error)}`));
  }

  // Nothing new starts, and the Fleet goes last, so that an interrupted run can be run again.
  await patchFleet(site, { stopped: true });
  await Promise.all([
    kube.deleteAll(TASKS, membersOf(site)),
    kube.deleteAll(FORKS, { namespace, fieldSelector: `${membersOf(site).fieldSelector},spec.role=Named` }),
    kube.deleteAll(PRESETS, { namespace, labelSelector: `${LABELS.fleet}=${name}` }),
  ]);
  await kube.delete(FLEETS, fleet.metadata);
  say(`Deleted ${what}.`);
  if (force) say(`Any unmerged work stays in the store for 30 days, and ${roost(site, 'fleet up')} takes it up again.`);
}
