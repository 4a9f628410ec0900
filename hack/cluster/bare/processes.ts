import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { open, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ifMissing } from '../../../operator/errors.ts';
import { digest } from '../../digest.ts';
import { succeeds, waitFor } from '../../steps.ts';
import { childCgroups, createCgroup, membersOf, removeCgroup } from './cgroups.ts';

/** What node/launch.sh reads from its environment. */
interface Settings {
  STATE: string;
  KUBERNETES: string;
  CONTAINERD: string;
  PORT: string;
  NETWORK: 'closed' | 'open';
}

const SYSTEM_PATH = '/usr/sbin:/usr/bin:/sbin:/bin';

async function recorded(folder: string, file: string): Promise<string[]> {
  const text = (await readFile(join(folder, file), 'utf8').catch(ifMissing)) ?? '';
  return text.split('\n').filter(Boolean);
}

/** The kernel's list, not ours: after a crash or a reboot, a stored pid may belong to anybody. */
async function processesOf(folder: string): Promise<Set<number>> {
  const cgroups = await recorded(folder, 'cgroups');
  return new Set((await Promise.all(cgroups.map(membersOf))).flat());
}

/** A process in the node's namespaces, if the node is running. */
export async function nodePid(folder: string): Promise<number | undefined> {
  const pid = Number((await recorded(folder, 'node.pid'))[0]);
  return (await processesOf(folder)).has(pid) ? pid : undefined;
}

/** Starts the node so that it outlives this process. */
export async function launchNode(settings: Settings): Promise<{ hasEnded: () => boolean }> {
  const folder = settings.STATE;
  const cgroups = childCgroups(await readFile('/proc/self/cgroup', 'utf8'), `roost-${digest(folder)}`);
  await writeFile(join(folder, 'cgroups'), cgroups.join('\n'));
  for (const cgroup of cgroups) await createCgroup(cgroup);

  const log = await open(join(folder, 'log/node.log'), 'w');
  const launcher = spawn('bash', [join(folder, 'etc/launch.sh'), ...cgroups], {
    cwd: '/',
    env: { ...settings, PATH: SYSTEM_PATH },
    detached: true,
    stdio: ['ignore', log.fd, log.fd],
  });
  await once(launcher, 'spawn');
  launcher.unref();
  await log.close();
  return { hasEnded: () => launcher.exitCode !== null || launcher.signalCode !== null };
}

/** Pods need no killing: they end with the first process of the node's pid namespace. */
export async function stopNode(folder: string): Promise<void> {
  const cgroups = await recorded(folder, 'cgroups');
  const killAndRemove = async () => {
    for (const pid of await processesOf(folder)) process.kill(pid, 'SIGKILL');
    for (const cgroup of cgroups) await removeCgroup(cgroup);
  };
  await waitFor(() => succeeds(killAndRemove()), {
    seconds: 60,
    what: "the cluster's processes to end",
    fix: `See which remain in the cgroups that ${join(folder, 'cgroups')} lists.`,
  });
  await rm(join(folder, 'node.pid'), { force: true });
}
