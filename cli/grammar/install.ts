import { Option, type Command } from '@commander-js/extra-typings';
import { command, lazy } from '../command.ts';

export function declareInstall(roost: Command): void {
  command(
    roost,
    'install',
    'Install or upgrade Roost, in your cluster or in one on this machine',
    'roost install --local',
    'roost install --context staging --registry registry.example.com/acme',
  )
    .addOption(
      new Option('--local', 'make a cluster on this machine, and the images').conflicts([
        'registry',
        'image',
        'sandboxImage',
      ]),
    )
    .addOption(
      new Option('--registry <prefix>', 'build the images and push them here').conflicts(['image', 'sandboxImage']),
    )
    .option('--image <reference>', 'a roost image that was pushed before')
    .option('--sandbox-image <reference>', 'the default image of sandboxes')
    .option('--set <key=value>', 'a value of the chart (repeatable)', (line, lines: string[]) => [...lines, line], [])
    .option('--yes', 'do not ask')
    .action(lazy(() => import('../commands/install.ts')));

  command(
    roost,
    'uninstall',
    "Remove Roost's operator and gateway, keeping all work; or delete a cluster on this machine",
    'roost uninstall --context staging',
    'roost uninstall --local',
  )
    .option('--local', 'delete the cluster that install --local made, with all work in it')
    .addOption(new Option('--demo', 'delete the cluster that the demo made').conflicts('local'))
    .option('--force', 'with --local: even if it has Fleets, or is not running')
    .option('--yes', 'do not ask')
    .action(lazy(() => import('../commands/uninstall.ts')));
}
