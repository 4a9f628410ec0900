import { mkdir, mkdtemp, readdir, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';

const ALWAYS_KEPT = 5;
const IN_USE_MS = 60 * 60 * 1000;

/** esbuild cannot run from inside a bundle, and the cache folder has no node_modules to find it in. */
const installedEsbuild = {
  name: 'installed-esbuild',
  setup(bundler) {
    bundler.onResolve({ filter: /^esbuild$/ }, ({ path }) => ({ path, namespace: 'installed' }));
    bundler.onLoad({ filter: /./, namespace: 'installed' }, () => ({
      contents:
        "module.exports = require('node:module').createRequire(`${process.env.ROOST_PACKAGE_ROOT}/`)('esbuild');",
    }));
  },
};

/** Bundles the CLI into `bundle`, which appears whole or not at all. */
export async function buildBundle(root, bundle) {
  const cache = dirname(bundle);
  await mkdir(cache, { recursive: true, mode: 0o700 });
  const draft = await mkdtemp(join(cache, 'draft-'));
  try {
    await build({
      absWorkingDir: root,
      entryPoints: ['cli/main.ts'],
      outdir: draft,
      outExtension: { '.js': '.mjs' },
      bundle: true,
      splitting: true,
      format: 'esm',
      platform: 'node',
      target: 'node20.19',
      minifyWhitespace: true,
      minifySyntax: true,
      loader: { '.md': 'text' },
      // CommonJS dependencies call require() for Node's own modules.
      banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
      plugins: [installedEsbuild],
      logLevel: 'silent',
    });
    await rename(draft, bundle).catch((error) => {
      const anotherRunWon = error.code === 'ENOTEMPTY' || error.code === 'EEXIST';
      if (!anotherRunWon) throw error;
    });
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
  // Another run may be pruning the same folders, and the next build tries again.
  await prune(cache).catch(() => {});
}

/** A running command loads its code in pieces, so a bundle that was used lately stays. */
async function prune(cache) {
  const paths = (await readdir(cache)).map((name) => join(cache, name));
  const bundles = await Promise.all(paths.map(async (path) => ({ path, usedAt: (await stat(path)).mtimeMs })));
  for (const { path, usedAt } of bundles.sort((a, b) => b.usedAt - a.usedAt).slice(ALWAYS_KEPT)) {
    if (Date.now() - usedAt < IN_USE_MS) continue;
    // Renamed first, so that an interrupted removal leaves no half bundle under a valid key.
    await rename(path, `${path}.old`);
    await rm(`${path}.old`, { recursive: true, force: true });
  }
}
