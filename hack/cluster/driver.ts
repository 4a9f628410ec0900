import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ifMissing, UserError } from '../../operator/errors.ts';
import { findEngine, type Engine } from '../images/engine.ts';
import { withLock } from '../lock.ts';
import type { Progress } from '../steps.ts';
import { findOnPath } from '../tools.ts';
import { bareCluster } from './bare/bare.ts';
import { clusterFolder, type Flavour, type LocalCluster } from './cluster.ts';
import { kindCluster } from './kind.ts';

type Driver = Engine | 'bare';

function whatBareLacks(): string | undefined {
  if (!findOnPath('apt-get')) return 'Debian or a relative of it';
  if (!existsSync('/sys/fs/cgroup/memory/tasks')) return 'cgroup v1';
  return process.getuid?.() === 0 ? undefined : 'root';
}

async function chooseDriver(): Promise<Driver> {
  const engine = await findEngine();
  if (engine) return engine;
  const lacking = whatBareLacks();
  if (!lacking) return 'bare';
  throw new UserError(`Neither Docker nor Podman is running, and a cluster without them needs ${lacking}.`, {
    fix: 'Start Docker or Podman (check with: docker info), then run this again.',
  });
}

/** A cluster stays with the driver that made it, whatever has been started or stopped since. */
function driverFile(flavour: Flavour): string {
  return join(clusterFolder(flavour), 'driver');
}

function recordedDriver(flavour: Flavour): Promise<Driver | undefined> {
  return readFile(driverFile(flavour), 'utf8').catch(ifMissing) as Promise<Driver | undefined>;
}

function clusterOn(driver: Driver, flavour: Flavour, progress: Progress): LocalCluster {
  return driver === 'bare' ? bareCluster(flavour, progress) : kindCluster(driver, flavour, progress);
}

/** Runs `work` as the only process that changes this cluster. */
export function withCluster<T>(
  flavour: Flavour,
  progress: Progress,
  work: (cluster: LocalCluster) => Promise<T>,
): Promise<T> {
  return withLock(clusterFolder(flavour), async () => {
    const driver = (await recordedDriver(flavour)) || (await chooseDriver());
    await mkdir(clusterFolder(flavour), { recursive: true, mode: 0o700 });
    await writeFile(driverFile(flavour), driver);
    return work(clusterOn(driver, flavour, progress));
  });
}

/** Deletes a cluster with everything in it. */
export function removeCluster(flavour: Flavour, progress: Progress): Promise<void> {
  return withLock(clusterFolder(flavour), async () => {
    const driver = await recordedDriver(flavour);
    if (driver) await clusterOn(driver, flavour, progress).destroy();
    await rm(clusterFolder(flavour), { recursive: true, force: true });
  });
}
