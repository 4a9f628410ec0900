import type { KubeConfig } from '@kubernetes/client-node';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { localKubeconfig } from '../../hack/cluster/cluster.ts';
import { messageOf, UserError } from '../../operator/errors.ts';

export interface KubeconfigOptions {
  /** A file to use instead of the user's. */
  kubeconfig?: string;
  context?: string;
}

/** There is no cluster to ask, or none that could hold a Fleet. */
export class NoCluster extends UserError {}

const hasText = (file: string) => existsSync(file) && readFileSync(file, 'utf8').trim() !== '';

function filesToRead(explicit: string | undefined): string[] {
  const named = explicit ? [explicit] : (process.env.KUBECONFIG ?? '').split(delimiter).filter(Boolean);
  // A mistyped KUBECONFIG must not lead to another cluster.
  if (named.length > 0) {
    const found = named.filter(hasText);
    if (found.length > 0) return found;
    throw new NoCluster(`No cluster is configured: ${named.join(', ')} is missing or empty.`, {
      fix: 'point KUBECONFIG at a kubeconfig, or unset it and run: roost install --local',
    });
  }
  const found = [join(homedir(), '.kube', 'config'), localKubeconfig()].find((file) => file && hasText(file));
  if (found) return [found];
  throw new NoCluster('No cluster is configured.', { fix: 'roost install --local' });
}

/** Reads the files that kubectl would. As there, the first to define a name wins; the library would refuse. */
export async function loadKubeconfig({ kubeconfig, context }: KubeconfigOptions): Promise<KubeConfig> {
  const files = filesToRead(kubeconfig);
  const { KubeConfig } = await import('@kubernetes/client-node');
  const parts = files.map((file) => {
    const part = new KubeConfig();
    try {
      part.loadFromFile(file, { onInvalidEntry: 'filter' });
    } catch (error) {
      // The rest of a parser's message quotes the file, which holds keys.
      const [why] = messageOf(error).split('\n');
      throw new UserError(`${file} is not a kubeconfig: ${why}`, { fix: 'kubectl config view', exitCode: 2 });
    }
    return part;
  });

  const config = new KubeConfig();
  config.loadFromOptions({
    clusters: parts.flatMap((part) => part.clusters),
    users: parts.flatMap((part) => part.users),
    contexts: parts.flatMap((part) => part.contexts),
    currentContext: context ?? parts.find((part) => part.currentContext)?.currentContext ?? '',
  });
  if (config.getCurrentCluster()) return config;

  if (config.contexts.length === 0 && !context) {
    throw new NoCluster(`No cluster is configured in ${files.join(', ')}.`, { fix: 'roost install --local' });
  }
  const fix = 'pass --context with a name from: kubectl config get-contexts';
  if (!config.currentContext) throw new NoCluster('No kube context is chosen.', { fix });
  throw new UserError(`No kube context "${config.currentContext}" names a cluster.`, { fix, exitCode: 2 });
}
