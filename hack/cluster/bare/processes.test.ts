import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { childCgroups } from './cgroups.ts';
import { nodePid } from './processes.ts';

test("the cluster's cgroups are below the caller's, in each v1 hierarchy", () => {
  const membership = '9:name=systemd:/\n4:memory:/jobs/7\n2:cpu,cpuacct:/\n0::/\n';
  expect(childCgroups(membership, 'roost')).toEqual([
    '/sys/fs/cgroup/systemd/roost',
    '/sys/fs/cgroup/memory/jobs/7/roost',
    '/sys/fs/cgroup/cpu,cpuacct/roost',
  ]);
});

test("a stored pid counts only while it is in the cluster's cgroup", async () => {
  const folder = await mkdtemp(join(tmpdir(), 'roost-node-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const cgroup = join(folder, 'cgroup');
  await writeFile(join(folder, 'cgroups'), cgroup);
  await writeFile(join(folder, 'node.pid'), `${process.pid}\n`);
  // As after a reboot: a living process has the number, and the cgroup is gone.
  expect(await nodePid(folder)).toBeUndefined();

  await mkdir(cgroup);
  await writeFile(join(cgroup, 'cgroup.procs'), `${process.pid}\n`);
  expect(await nodePid(folder)).toBe(process.pid);
});
