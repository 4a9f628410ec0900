import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { packageRoot } from '../root.ts';
import { generatedFiles } from './files.ts';

for (const [path, text] of Object.entries(await generatedFiles())) await writeFile(join(packageRoot, path), text);
