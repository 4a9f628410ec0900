import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { UserError } from '../../../operator/errors.ts';
import { run, type RunOptions } from '../../../operator/process.ts';
import { inScratchFolder, referenceOf, type Image } from '../../images/image.ts';
import { blobPath, blobsOf, findManifest, layoutOf } from '../../images/layout.ts';
import { nodePid } from './processes.ts';

async function ctr(folder: string, args: string[], options?: RunOptions): Promise<string> {
  const pid = await nodePid(folder);
  if (!pid) throw new UserError('The cluster has stopped.', { fix: 'Run this again to start it.' });
  const onNode = ['--target', String(pid), '--mount', '/run/runtime/usr/bin/ctr', '--namespace=k8s.io'];
  return (await run('nsenter', [...onNode, ...args], options)).stdout.toString();
}

export async function hasImage(folder: string, image: Image): Promise<boolean> {
  // Unlike a listing, this leaves out an image whose import was cut short.
  const usable = await ctr(folder, ['images', 'check', '--quiet', `name==${referenceOf(image)}`]);
  return usable.includes(referenceOf(image));
}

/** Sends the node an archive of only those layers that it lacks: after an edit, a few megabytes. */
export async function importImage(folder: string, image: Image): Promise<void> {
  const manifest = await findManifest(image);
  if (!manifest) throw new Error(`${referenceOf(image)} has not been built`);
  const present = await ctr(folder, ['content', 'list', '--quiet']);
  const missing = (await blobsOf(image, manifest)).filter((digest) => !present.includes(digest));

  await inScratchFolder(async (scratch) => {
    const named = { ...manifest, annotations: { 'io.containerd.image.name': referenceOf(image) } };
    await writeFile(join(scratch, 'index.json'), JSON.stringify({ schemaVersion: 2, manifests: [named] }));
    const members = ['-C', scratch, 'index.json', '-C', layoutOf(image), 'oci-layout', ...missing.map(blobPath)];
    const archive = new PassThrough();
    await Promise.all([
      run('tar', ['--create', '--blocking-factor=1', ...members], { output: archive }),
      ctr(folder, ['images', 'import', '-'], { input: archive }),
    ]);
  });
}
