import { setTimeout as sleep } from 'node:timers/promises';
import { isObserved } from '../../crds/conditions.ts';
import { LABELS } from '../../crds/names.ts';
import { UserError } from '../../operator/errors.ts';
import { PODS } from '../../operator/kube/resources.ts';
import { ifStatus } from '../../operator/kube/transport.ts';
import { someOf } from '../../operator/text.ts';
import { listForks, patchFleet, requireFleet, type Site } from '../cluster/fleet.ts';
import { requireOperator } from '../cluster/operator-health.ts';
import { kubectl } from '../suggest.ts';

const STOP_LIMIT_MS = 180_000;

/** The driver's role does not cover pods, so it goes by what the Forks say. */
async function stillRunning(site: Site, labelSelector: string): Promise<string[]> {
  const pods = await site.kube
    .list(PODS, { namespace: site.namespace, labelSelector, metadataOnly: true })
    .catch(ifStatus(403));
  const left = pods?.items ?? (await listForks(site)).filter(({ status }) => status.phase !== 'Stopped');
  return left.map(({ metadata }) => metadata.name);
}

export async function fleetDown(site: Site): Promise<void> {
  await patchFleet(site, { stopped: true });
  await requireOperator(site);
  const selector = `${LABELS.fleet}=${site.name}`;
  for (const deadline = Date.now() + STOP_LIMIT_MS; ; await sleep(200)) {
    const seen = isObserved(await requireFleet(site));
    const left = await stillRunning(site, selector);
    if (seen && left.length === 0) return;
    if (Date.now() < deadline) continue;
    throw new UserError(`The Fleet is told to stop, but ${someOf(left) || 'the operator'} has not done so yet.`, {
      fix: kubectl(site.options, `describe pods -l ${selector} -n ${site.namespace}`),
    });
  }
}
