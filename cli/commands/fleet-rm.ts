import { withSite } from '../cluster/site.ts';
import type { Globals } from '../command.ts';
import { removeFleet } from '../fleet/remove.ts';

export function run(options: Globals & { yes?: true; force?: true }): Promise<void> {
  return withSite(options, (site) => removeFleet(site, options));
}
