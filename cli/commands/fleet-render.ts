import { dump } from 'js-yaml';
import type { Globals } from '../command.ts';
import { print, printJson, printNote } from '../output.ts';
import { readProject } from '../project/project.ts';

export async function run(options: Globals & { output: 'yaml' | 'json' }): Promise<void> {
  const { manifests, notes } = await readProject(process.cwd(), options);
  for (const note of notes) printNote(note);
  if (options.output === 'json') printJson({ apiVersion: 'v1', kind: 'List', items: manifests });
  else print(manifests.map((manifest) => dump(manifest, { noRefs: true, lineWidth: -1 })).join('---\n'));
}
