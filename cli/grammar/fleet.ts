import { Option, type Command } from '@commander-js/extra-typings';
import { command, lazy } from '../command.ts';

export function declareFleet(roost: Command): void {
  const fleet = command(roost, 'fleet', "Run this repository's fleet of agents", 'roost fleet init', 'roost fleet up');

  command(
    fleet,
    'render',
    'Print the resources that .agent/ describes; needs no cluster',
    'roost fleet render',
    'roost fleet render -o json | jq -r ".items[].metadata.name"',
  )
    .addOption(new Option('-o, --output <format>', 'JSON is a List').choices(['yaml', 'json'] as const).default('yaml'))
    .action(lazy(() => import('../commands/fleet-render.ts')));
}
