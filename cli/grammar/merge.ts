import type { Command } from '@commander-js/extra-typings';
import { command, lazy } from '../command.ts';

export function declareMerge(roost: Command): void {
  command(
    roost,
    'merge',
    'Fast-forward your branch to the work that has landed',
    'roost merge',
    'roost merge --fork billing --dry-run',
  )
    .option('--fork <name>', "take a named fork's line instead of the Fleet's")
    .option('--dry-run', 'only show what would come')
    .option('-y, --yes', 'do not ask')
    .action(lazy(() => import('../commands/merge.ts')));
}
