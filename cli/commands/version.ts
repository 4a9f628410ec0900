import { API_VERSION } from '../../crds/names.ts';
import manifest from '../../package.json' with { type: 'json' };
import { print, printJson } from '../output.ts';

export function run({ output }: { output?: 'json' }): void {
  const versions = { version: manifest.version, apiVersion: API_VERSION, node: process.versions.node };
  if (output) printJson(versions);
  else print(`roost ${versions.version} (API ${versions.apiVersion}, Node ${versions.node})`);
}
