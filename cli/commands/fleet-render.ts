import { DEFAULT_SCALAR_STYLE_RULES, dump, SCALAR_STYLE, type ScalarStyleRule } from 'js-yaml';
import type { Globals } from '../command.ts';
import { escapeControls, printJson, printNote, RAW_CONTROL } from '../output.ts';
import { readProject } from '../project/project.ts';

const quoteControls: ScalarStyleRule = (layout) => {
  if (layout.node.value.search(RAW_CONTROL) >= 0) layout.style = SCALAR_STYLE.DOUBLE_QUOTED;
};
const scalarStyleRules = [...Object.values(DEFAULT_SCALAR_STYLE_RULES), quoteControls];

function toYaml(manifest: object): string {
  return escapeControls(dump(manifest, { noRefs: true, lineWidth: -1, scalarStyleRules }));
}

export async function run(options: Globals & { output: 'yaml' | 'json' }): Promise<void> {
  const { manifests, notes } = await readProject(process.cwd(), options);
  for (const note of notes) printNote(note);
  if (options.output === 'json') printJson({ apiVersion: 'v1', kind: 'List', items: manifests });
  else process.stdout.write(manifests.map(toYaml).join('---\n'));
}
