import type { Command } from '@commander-js/extra-typings';
import { command, jsonOption, lazy } from '../command.ts';

export function declareSetup(roost: Command): void {
  command(
    roost,
    'demo',
    'Watch real agents work a small project, in a closed cluster on this machine; needs no key',
    'roost demo',
  ).action(lazy(() => import('../commands/demo.ts')));

  command(roost, 'version', 'Print the version of the CLI and of its API', 'roost version -o json')
    .addOption(jsonOption())
    .action(lazy(() => import('../commands/version.ts')));
}
