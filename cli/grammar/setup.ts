import type { Command } from '@commander-js/extra-typings';
import { command, jsonOption, lazy } from '../command.ts';

export function declareSetup(roost: Command): void {
  command(roost, 'version', 'Print the version of the CLI and of its API', 'roost version -o json')
    .addOption(jsonOption())
    .action(lazy(() => import('../commands/version.ts')));
}
