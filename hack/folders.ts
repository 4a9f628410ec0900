import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

function xdgFolder(variable: string, fallback: string): string {
  return resolve(process.env[variable] || join(homedir(), fallback), 'roost');
}

/** Programs and images: anything here can be made again. */
export function cachePath(...parts: string[]): string {
  return join(xdgFolder('XDG_CACHE_HOME', '.cache'), ...parts);
}

/** Clusters, with their volumes and kubeconfigs. */
export function statePath(...parts: string[]): string {
  return join(xdgFolder('XDG_STATE_HOME', '.local/state'), ...parts);
}
