import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { statePath } from '../folders.ts';
import type { ImageBuilder, Image } from '../images/image.ts';

/** `test` serves the tests and the demo, and is disposable. `local` is for real work, and keeps its state. */
export type Flavour = 'test' | 'local';

/** A one-node Kubernetes on this machine. Every method does nothing when there is nothing to do. */
export interface LocalCluster extends Pick<ImageBuilder, 'build'> {
  readonly kubeconfig: string;
  /** Makes the cluster, or wakes it. */
  start(): Promise<void>;
  /** Puts a built image on the node. */
  load(image: Image): Promise<void>;
  /** Ends the cluster's processes, and frees whatever it holds outside its folder. */
  destroy(): Promise<void>;
}

export function clusterFolder(flavour: Flavour): string {
  return statePath('clusters', flavour);
}

export function kubeconfigOf(flavour: Flavour): string {
  return join(clusterFolder(flavour), 'kubeconfig');
}

/** The kubeconfig of the cluster that `roost install --local` made, if there is one. */
export function localKubeconfig(): string | undefined {
  const file = kubeconfigOf('local');
  return existsSync(file) ? file : undefined;
}
