import { fileURLToPath } from 'node:url';

/** The folder that holds package.json. The launcher names it, because the CLI runs as a bundle from the cache folder. */
export const packageRoot = process.env.ROOST_PACKAGE_ROOT ?? fileURLToPath(new URL('..', import.meta.url));
