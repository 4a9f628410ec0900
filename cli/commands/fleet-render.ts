import { dump } from 'js-yaml';
import type { Globals } from '../command.ts';
import { printJson, printNote } from '../output.ts';
import { readProject } from '../project/project.ts';

function toYaml(manifest: object): string {
  return dump(manifest, { noRefs: true, lineWidth: -1 });
}

export async function run(options: Globals & { output: 'yaml' | 'json' }): Promise<void> {
  const { manifests, notes } = await readProject(process.cwd(), options);
  for (const note of notes) printNote(note);
  if (options.output === 'json') printJson({ apiVersion: 'v1', kind: 'List', items: manifests });
  else process.stdout.write(manifests.map(toYaml).join('---\n'));
}
