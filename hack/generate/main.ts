import { writeFile } from 'node:fs/promises';
import { crdFiles } from './crds.ts';

for (const [path, text] of Object.entries(crdFiles())) await writeFile(path, text);
