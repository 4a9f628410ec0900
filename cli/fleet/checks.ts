import type { Fleet } from '../../crds/fleet.ts';
import { UserError } from '../../operator/errors.ts';
import { ApiError } from '../../operator/kube/transport.ts';
import type { StoreState } from '../../operator/routes.ts';
import { listAccounts } from '../cluster/accounts.ts';
import { applyManifest } from '../cluster/apply.ts';
import { requireNamespace } from '../cluster/connect.ts';
import type { Site } from '../cluster/fleet.ts';
import { printNote } from '../output.ts';
import type { Manifest } from '../project/manifests.ts';
import { anotherRepository, sharesHistory, visitStore } from '../repository/lines.ts';
import { roost } from '../suggest.ts';
import { missingAccounts } from './ladders.ts';
import { inWaves } from './order.ts';
import type { Step } from './plan.ts';

/** The project's reader has held every Task to the server's own rules, so a few show what policy or quota adds. */
const NEW_TASKS_TRIED = 16;

export async function requireAccounts(site: Site, manifests: readonly Manifest[]): Promise<void> {
  const accounts = await listAccounts(site);
  if (!accounts) return;
  const { needed, skipped } = missingAccounts(manifests, accounts);
  const logIn = (name: string) => roost({ options: { ...site.options, fleet: undefined } }, `login ${name}`);
  if (needed.length > 0) {
    await requireNamespace(site);
    throw new UserError(`The namespace ${site.namespace} has no account for ${needed.join(' or ')}.`, {
      fix: needed.map(logIn).join(' && '),
      exitCode: 3,
    });
  }
  for (const name of skipped)
    printNote(`${name} has no account, so its rung is passed over. To add one: ${logIn(name)}`);
}

/** The Fleet's store, if it is this repository's. With a url, `.agent/` may live in a repository of its own. */
export async function requireOwnStore(site: Site, fleet: Fleet, url: string | undefined): Promise<StoreState> {
  const store = await visitStore(site);
  const isOwn =
    !store.base || (url && url === fleet.spec.repository.url) || (site.git && (await sharesHistory(site.git, store)));
  if (!isOwn) throw anotherRepository(site);
  return store;
}

export async function tryOnServer(site: Site, steps: readonly Step[]): Promise<void> {
  const isNewTask = ({ manifest, live }: Step) => manifest.kind === 'Task' && !live;
  const tried = [...steps.filter((step) => !isNewTask(step)), ...steps.filter(isNewTask).slice(0, NEW_TASKS_TRIED)];
  await inWaves(tried, ({ manifest }) =>
    applyManifest(site, manifest, { dryRun: true }).catch(async (error: unknown) => {
      if (error instanceof ApiError && error.code === 404) await requireNamespace(site);
      throw error;
    }),
  );
}
