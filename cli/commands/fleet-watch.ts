import { displayFor } from '../board/display.ts';
import { followFleet } from '../cluster/follow.ts';
import { withSite } from '../cluster/site.ts';
import type { Globals } from '../command.ts';

export function run(options: Globals & { output?: 'json' }): Promise<void> {
  return withSite(options, (site) => followFleet(site, displayFor(site, options.output).show));
}
