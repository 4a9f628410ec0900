import { fleetSpec } from '../../crds/fleet.ts';
import { limitsOf, shellLineOf } from './coop-values.ts';
import type { Findings } from './findings.ts';
import type { Specs } from './manifests.ts';
import type { FleetFile, ProjectFile } from './settings.ts';

function gateOf({ values, at }: ProjectFile, findings: Findings): string | undefined {
  const written = values.gate?.trim();
  if (!written) return undefined;
  try {
    const line = shellLineOf(written);
    if (line !== written) findings.note(`coop runs the gate of ${at().file} with no shell, so here it is quoted`, line);
    return line;
  } catch {
    return findings.problem(at('gate'), '"gate" has a quote that is never closed.', 'close it, or escape it with \\');
  }
}

/** fleet.yaml laid over project.yaml. `agent` is fleet.yaml's, resolved. */
export function fleetSpecOf(
  fleet: FleetFile,
  project: ProjectFile,
  agent: string[] | undefined,
  findings: Findings,
): Specs['Fleet'] {
  const { name: _name, agent: _agent, forks, ...written } = fleet.values;
  const spec: Specs['Fleet'] = { replicas: forks ? 0 : 1, ...(agent && { agent }), ...written };
  const gate = spec.gate ?? gateOf(project, findings);
  if (gate) spec.gate = gate;

  const { box = {} } = project.values;
  if (Object.keys(box.env ?? {}).length > 0)
    spec.sandbox = { ...spec.sandbox, env: { ...box.env, ...spec.sandbox?.env } };
  const limits = limitsOf(box);
  if (Object.keys(limits).length > 0) {
    const resources = spec.sandbox?.resources;
    spec.sandbox = { ...spec.sandbox, resources: { ...resources, limits: { ...limits, ...resources?.limits } } };
  }

  // Each key has been checked alone; what is left are the rules between keys.
  for (const { message } of fleetSpec.safeParse(spec).error?.issues ?? []) {
    findings.problem(fleet.at('command'), 'these keys do not go together.', message);
  }
  return spec;
}
