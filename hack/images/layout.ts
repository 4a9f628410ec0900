import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ifMissing } from '../../operator/errors.ts';
import { cachePath } from '../folders.ts';
import { imageFrom, type Image } from './image.ts';

export interface Descriptor {
  digest: string;
  annotations?: Record<string, string>;
}

/** The OCI image layout (a folder with one file per layer) that holds every build of an image on today's base. */
export function layoutOf(image: Image): string {
  return cachePath('images', imageFrom('roost-base').tag, image.name);
}

/** Relative to the layout. */
export function blobPath(digest: string): string {
  return join('blobs', ...digest.split(':'));
}

export async function findManifest(image: Image): Promise<Descriptor | undefined> {
  const index = await readFile(join(layoutOf(image), 'index.json'), 'utf8').catch(ifMissing);
  if (!index) return undefined;
  const { manifests } = JSON.parse(index) as { manifests: Descriptor[] };
  return manifests.find(({ annotations }) => annotations?.['org.opencontainers.image.ref.name'] === image.tag);
}

/** The digests of a manifest and of all that it refers to. */
export async function blobsOf(image: Image, manifest: Descriptor): Promise<string[]> {
  const text = await readFile(join(layoutOf(image), blobPath(manifest.digest)), 'utf8');
  const { config, layers } = JSON.parse(text) as { config: Descriptor; layers: Descriptor[] };
  return [manifest, config, ...layers].map(({ digest }) => digest);
}
