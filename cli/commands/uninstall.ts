import { existsSync } from 'node:fs';
import { clusterFolder, kubeconfigOf } from '../../hack/cluster/cluster.ts';
import { removeCluster } from '../../hack/cluster/driver.ts';
import { cachePath } from '../../hack/folders.ts';
import { kubectl, kubectlLine } from '../../hack/kubectl.ts';
import { findRelease, RELEASE_NAMESPACE, uninstallRelease } from '../../hack/release/helm.ts';
import { step } from '../../hack/steps.ts';
import { UserError } from '../../operator/errors.ts';
import { plainText, someOf } from '../../operator/text.ts';
import { confirm } from '../ask.ts';
import { chosenCluster, printProgress, refuseContext, refuseOtherNamespace } from '../cluster/release-target.ts';
import type { Globals } from '../command.ts';
import { print } from '../output.ts';

interface Options extends Globals {
  local?: boolean;
  demo?: boolean;
  force?: boolean;
  yes?: boolean;
}

async function refuseWhileFleetsExist(): Promise<void> {
  const anyway = 'to lose it: roost uninstall --local --force';
  const query = ['get', 'fleets.roost.dev', '--all-namespaces', '--output=jsonpath={.items[*].metadata.name}'];
  const fleets = await kubectl({ kubeconfig: kubeconfigOf('local') }, [...query, '--request-timeout=20s']).catch(() => {
    throw new UserError('The local cluster cannot list its Fleets, so it may hold work that is not merged.', {
      fix: `start it with roost install --local; or, ${anyway}`,
    });
  });
  if (!fleets) return;
  throw new UserError(`The local cluster has Fleets (${someOf(fleets.split(' '))}), whose work may not be merged.`, {
    fix: `roost merge and roost fleet rm for each; or, ${anyway}`,
  });
}

async function deleteLocalCluster(options: Options): Promise<void> {
  refuseContext(options, '--local');
  if (!existsSync(clusterFolder('local'))) return print('There is no local cluster.');
  if (!options.force) await refuseWhileFleetsExist();
  await confirm('Delete the local cluster, with its accounts and every commit that is not merged?', {
    yes: options.yes,
    nothing: 'Nothing was deleted',
    again: 'add --yes',
  });
  await removeCluster('local', printProgress);
  print(`The local cluster is deleted. Downloaded programs stay in ${cachePath()}.`);
}

async function deleteDemoCluster(options: Options): Promise<void> {
  refuseContext(options, '--demo');
  if (!existsSync(clusterFolder('test'))) return print('There is no demo cluster.');
  await confirm("Delete the demo's cluster?", { yes: options.yes, nothing: 'Nothing was deleted', again: 'add --yes' });
  await removeCluster('test', printProgress);
  print(`The demo's cluster is deleted. Downloaded programs stay in ${cachePath()}.`);
}

async function removeRelease({ context, yes }: Options): Promise<void> {
  const { target, label } = await chosenCluster(context);
  if (!(await findRelease(target))) return print(plainText(`Roost is not installed in ${label}.`));
  printProgress(`This removes Roost's operator and gateway from ${label}.`);
  await confirm('Go on?', { yes, nothing: 'Nothing was removed', again: 'add --yes' });

  await step(printProgress, 'Uninstalling the chart', () => uninstallRelease(target));
  const command = plainText(kubectlLine(target));
  print(
    'The volume, the resource definitions and your Fleets, with their pods, are kept: roost install takes them up again.',
  );
  print('To delete them too, with every commit that is not merged:');
  print(`  ${command} delete crd fleets.roost.dev forks.roost.dev tasks.roost.dev presets.roost.dev`);
  print(`  ${command} delete namespace ${RELEASE_NAMESPACE}`);
}

export async function run(options: Options): Promise<void> {
  refuseOtherNamespace(options);
  if (options.local) await deleteLocalCluster(options);
  else if (options.demo) await deleteDemoCluster(options);
  else await removeRelease(options);
}
