import { Command } from '@commander-js/extra-typings';
import manifest from '../package.json' with { type: 'json' };
import { declareFleet } from './grammar/fleet.ts';
import { declareInstall } from './grammar/install.ts';
import { declareSetup } from './grammar/setup.ts';

/** Each file of grammar/ declares a group of commands, and imports their code only through `lazy`. */
const GRAMMAR = [declareInstall, declareSetup, declareFleet];

export function buildProgram(): Command {
  const program = new Command('roost');
  program
    .description('Runs fleets of coding agents on Kubernetes, and lands only gated commits.')
    .option('--fleet <name>', "the Fleet (default: the name in .agent/fleet.yaml, or the repository's folder)")
    .option('-n, --namespace <namespace>', "the namespace (default: the kube context's)")
    .option('--context <name>', 'the kube context')
    .version(manifest.version, '--version', 'print the version')
    .helpOption('-h, --help', 'print this help')
    .configureHelp({ showGlobalOptions: true })
    .addHelpText('after', '\nExamples:\n  roost demo\n  roost fleet init && roost fleet up')
    .exitOverride();
  for (const declare of GRAMMAR) declare(program);
  return program;
}
