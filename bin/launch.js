// Node runs no TypeScript under node_modules, and a build script breaks installs from git. So the first run bundles.
import { join, resolve } from 'node:path';

// Every command pays for this file, and `import` would load all that these modules otherwise put off.
const { existsSync, readdirSync, statSync, utimes } = process.getBuiltinModule('node:fs');
const { pathToFileURL } = process.getBuiltinModule('node:url');
const { homedir } = process.getBuiltinModule('node:os');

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

/** A file's change time only goes forward, even when a copy keeps its modification time, so any edit changes the sum. */
function sourceKey() {
  const paths = [
    ...SOURCE_FOLDERS.flatMap((folder) => sourcesIn(join(root, folder))),
    ...DEPENDENCY_FILES.map((file) => join(root, file)),
  ];
  const files = paths.flatMap((path) => statSync(path, { throwIfNoEntry: false }) ?? []);
  return ['ino', 'size', 'ctimeMs'].map((field) => files.reduce((sum, file) => sum + file[field], 0)).join('-');
}

const bundle = resolve(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'roost', 'cli', sourceKey());
const main = join(bundle, 'main.mjs');

if (existsSync(main)) {
  // Marks it as in use, for pruning. Nothing prunes a read-only cache, so failing is harmless.
  utimes(bundle, new Date(), new Date(), () => {});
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
