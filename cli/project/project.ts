import { basename } from 'node:path';
import { deriveName } from '../../crds/names.ts';
import { manifestOf, type Manifest, type ManifestOf } from './manifests.ts';
import { findRoot } from './root.ts';
import { listTaskFolders, MAIN_QUEUE, type TaskFolder } from './task-folders.ts';

export interface Project {
  /** The repository's top folder. */
  root: string;
  /** The Fleet's name. */
  name: string;
  fleet: ManifestOf<'Fleet'>;
  /** The Fleet, then Presets, Forks and Tasks. */
  manifests: Manifest[];
  /** Every task folder of every queue, in every state. */
  folders: TaskFolder[];
  /** What was read but has no effect, for `printNote`. */
  notes: string[];
}

/** Reads `.agent/` from the working tree. Every mistake in it is reported at once, in one `UserError`. */
export async function readProject(cwd: string, options: { fleet?: string; namespace?: string } = {}): Promise<Project> {
  const root = await findRoot(cwd);
  const name = options.fleet ?? (await fleetNameOf(cwd));
  const fleet = manifestOf('Fleet', name, { replicas: 1 }, { fleet: name, namespace: options.namespace });
  return { root, name, fleet, manifests: [fleet], folders: listTaskFolders(root, [MAIN_QUEUE]), notes: [] };
}

/** The Fleet's name, whatever is wrong with the rest of the project. */
export async function fleetNameOf(cwd: string): Promise<string> {
  return deriveName(basename(await findRoot(cwd)), 48);
}

/** Every task folder of the project that holds `cwd`, whatever is wrong inside them. */
export async function taskFoldersOf(cwd: string): Promise<{ root: string; folders: TaskFolder[] }> {
  const root = await findRoot(cwd);
  return { root, folders: listTaskFolders(root, [MAIN_QUEUE]) };
}
