// Node runs no TypeScript under node_modules, and a build script breaks installs from git. So the first run bundles.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { utimes } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

const SOURCE_FOLDERS = ['bin', 'cli', 'crds', 'hack', 'operator'];
// Versions are exact in package.json, and npm rewrites the hidden lock file on every install.
const DEPENDENCY_FILES = ['package.json', 'node_modules/.package-lock.json'];

const root = resolve(import.meta.dirname, '..');

function sourcesIn(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    if (entry.name === 'testing' || entry.name.endsWith('.test.ts')) return [];
    const path = `${folder}/${entry.name}`;
    return entry.isDirectory() ? sourcesIn(path) : [path];
  });
}

/** Changes with any edit. It uses the change time, because archives and copies keep the modification time. */
function sourceKey() {
  const paths = [
    ...SOURCE_FOLDERS.flatMap((folder) => sourcesIn(join(root, folder))),
    ...DEPENDENCY_FILES.map((file) => join(root, file)),
  ];
  const stamps = paths.map((path) => {
    const stats = statSync(path, { throwIfNoEntry: false });
    return `${path} ${stats?.size} ${stats?.ctimeMs}`;
  });
  return createHash('sha256').update(stamps.join('\n')).digest('hex').slice(0, 20);
}

const bundle = resolve(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'roost', 'cli', sourceKey());
const main = join(bundle, 'main.mjs');

if (existsSync(main)) {
  // Marks it as in use, for pruning. Nothing prunes a read-only cache, so failing is harmless.
  utimes(bundle, new Date(), new Date()).catch(() => {});
} else {
  const { buildBundle } = await import('./bundle.js');
  await buildBundle(root, bundle).catch((error) => {
    console.error(`error: Roost could not prepare itself in ${bundle}: ${error.message}`);
    if (error.syscall) console.error('  Fix: set XDG_CACHE_HOME to a folder that you can write to');
    process.exit(1);
  });
}

process.env.ROOST_PACKAGE_ROOT = root;
await import(pathToFileURL(main).href);
