import { readFileSync } from 'node:fs';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { digest } from '../digest.ts';
import { packageRoot } from '../root.ts';

/** Everything that goes into a build. The tag is a digest of it, so an image that exists is up to date. */
export interface Image {
  name: string;
  tag: string;
  /** The build context, by path. One of the files is the `Dockerfile`. */
  files: Record<string, string>;
}

export interface ImageBuilder {
  build: (image: Image) => Promise<void>;
  /** Sends a built image to a registry, under a full reference, with the user's own login. */
  push: (image: Image, reference: string) => Promise<void>;
}

export function imageFrom(name: string, context: Record<string, string> = {}): Image {
  const dockerfile = readFileSync(join(packageRoot, 'hack/images', `${name}.Dockerfile`), 'utf8');
  const files = { ...context, Dockerfile: dockerfile };
  return { name, files, tag: digest(...Object.entries(files).flat()) };
}

/** Docker, Podman and containerd each complete a bare name differently; they all leave this one alone. */
export function referenceOf({ name, tag }: Image): string {
  return `localhost/${name}:${tag}`;
}

export async function inScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'roost-image-'));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

export function inBuildContext<T>(image: Image, work: (folder: string) => Promise<T>): Promise<T> {
  return inScratchFolder(async (folder) => {
    for (const [path, content] of Object.entries(image.files)) {
      const file = join(folder, path);
      await mkdir(dirname(file), { recursive: true });
      await writeFile(file, content);
    }
    return work(folder);
  });
}
