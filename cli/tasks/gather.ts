import type { Fleet } from '../../crds/fleet.ts';
import { requireNamespace } from '../cluster/connect.ts';
import { findFleet, listTasks, requireFleet, type Site } from '../cluster/fleet.ts';
import { NoCluster } from '../cluster/kubeconfig.ts';
import { rootOf, withSite, type SiteOptions } from '../cluster/site.ts';
import { taskFoldersOf } from '../project/project.ts';
import { entriesOf, type Entry } from './entries.ts';

export interface Gathered {
  entries: Entry[];
  fleet?: Fleet;
  /** Why there are only folders. */
  offline?: string;
}

/** `--fleet` may name the Fleet of another repository, whose tasks have nothing to do with the folders here. */
async function foldersFor({ options, root, git }: Site, { status: { base } }: Fleet) {
  const isOwn = !options.fleet || !base || (await git?.resolve(base.commit)) !== undefined;
  return root && isOwn ? (await taskFoldersOf(root)).folders : [];
}

export async function gatherFrom(site: Site, fleet: Fleet): Promise<Entry[]> {
  return entriesOf(...(await Promise.all([listTasks(site), foldersFor(site, fleet)])));
}

/** A Fleet's Tasks beside the project's folders. In a project, the folders alone will do. */
export async function gatherTasks(options: SiteOptions): Promise<Gathered> {
  const root = await rootOf(options);
  const gathered = await withSite(options, async (site) => {
    const fleet = await (root ? findFleet(site) : requireFleet(site));
    if (fleet) return { fleet, entries: await gatherFrom(site, fleet) };
    await requireNamespace(site);
    return `The namespace ${site.namespace} has no Fleet ${site.name}.`;
  }).catch((error: unknown) => {
    if (root && error instanceof NoCluster) return error.message;
    throw error;
  });
  if (typeof gathered !== 'string') return gathered;
  return { entries: entriesOf(undefined, (await taskFoldersOf(root!)).folders), offline: gathered };
}
