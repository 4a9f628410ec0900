import { mkdir, readdir, readFile, rmdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ifMissing } from '../../../operator/errors.ts';

/**
 * A child of the caller's cgroup in each v1 hierarchy, so that the caller's limits hold for the cluster too.
 * `membership` is the text of /proc/self/cgroup.
 */
export function childCgroups(membership: string, name: string): string[] {
  return [...membership.matchAll(/^\d+:(?:name=)?([^:\n]+):(.*)$/gm)].map(([, hierarchy = '', own = '']) =>
    join('/sys/fs/cgroup', hierarchy, own, name),
  );
}

export async function createCgroup(cgroup: string): Promise<void> {
  await mkdir(cgroup, { recursive: true });
  // A new cpuset admits no process until it is given processors and memory.
  for (const setting of ['cpuset.cpus', 'cpuset.mems']) {
    const inherited = await readFile(join(cgroup, '..', setting)).catch(ifMissing);
    if (inherited) await writeFile(join(cgroup, setting), inherited);
  }
}

export async function membersOf(cgroup: string): Promise<number[]> {
  const list = (await readFile(join(cgroup, 'cgroup.procs'), 'utf8').catch(ifMissing)) ?? '';
  return list.split('\n').map(Number).filter(Boolean);
}

/** Fails while a process is still in the cgroup, or in one below it. */
export async function removeCgroup(cgroup: string): Promise<void> {
  const entries = (await readdir(cgroup, { withFileTypes: true }).catch(ifMissing)) ?? [];
  for (const entry of entries) if (entry.isDirectory()) await removeCgroup(join(cgroup, entry.name));
  await rmdir(cgroup).catch(ifMissing);
}
