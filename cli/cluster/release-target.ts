import { localKubeconfig } from '../../hack/cluster/cluster.ts';
import type { Target } from '../../hack/kubectl.ts';
import { RELEASE_NAMESPACE } from '../../hack/release/helm.ts';
import { UserError } from '../../operator/errors.ts';
import { plainText } from '../../operator/text.ts';
import type { Globals } from '../command.ts';
import { loadKubeconfig } from './kubeconfig.ts';

export function printProgress(line: string): void {
  process.stderr.write(`${plainText(line)}\n`);
}

/** An ignored `-n` would change a release other than the one that was meant. */
export function refuseOtherNamespace({ namespace }: Globals): void {
  if (namespace === undefined || namespace === RELEASE_NAMESPACE) return;
  throw new UserError(`This command manages only the release in ${RELEASE_NAMESPACE}.`, {
    fix: 'leave out -n, or use helm itself for a second release',
    exitCode: 2,
  });
}

export function refuseContext({ context }: Globals, flag: string): void {
  if (context === undefined) return;
  throw new UserError(`${flag} and --context name different clusters.`, { fix: 'pass one of them', exitCode: 2 });
}

/** The user's context, pinned by name so that a switch in another terminal cannot redirect the rest of the command. */
export async function chosenCluster(context: string | undefined): Promise<{ target: Target; label: string }> {
  const config = await loadKubeconfig({ context });
  const server = config.getCurrentCluster()?.server;
  const label = `the context ${config.currentContext} (${server})`;

  // Unlike this CLI, kubectl and helm do not fall back to the local cluster's kubeconfig.
  const kubeconfig = localKubeconfig();
  if (kubeconfig && (await loadKubeconfig({ kubeconfig })).getCurrentCluster()?.server === server) {
    return { target: { kubeconfig }, label };
  }
  return { target: { context: config.currentContext }, label };
}
