import type { z } from 'zod';
import type { fleetSpec } from '../../crds/fleet.ts';
import type { forkSpec } from '../../crds/fork.ts';
import { API_VERSION, LABELS } from '../../crds/names.ts';
import type { presetSpec } from '../../crds/preset.ts';
import type { taskSpec } from '../../crds/task.ts';

/** Specs as people write them: defaults are left to the API server. */
export interface Specs {
  Fleet: z.input<typeof fleetSpec>;
  Preset: z.input<typeof presetSpec>;
  Fork: z.input<typeof forkSpec>;
  Task: z.input<typeof taskSpec>;
}

export interface ManifestOf<Kind extends keyof Specs> {
  apiVersion: string;
  kind: Kind;
  metadata: { name: string; namespace?: string; labels: Record<string, string> };
  spec: Specs[Kind];
}

export type Manifest = { [Kind in keyof Specs]: ManifestOf<Kind> }[keyof Specs];

export function manifestOf<Kind extends keyof Specs>(
  kind: Kind,
  name: string,
  spec: Specs[Kind],
  { fleet, namespace }: { fleet: string; namespace: string | undefined },
): ManifestOf<Kind> {
  const metadata = { name, ...(namespace && { namespace }), labels: { [LABELS.fleet]: fleet } };
  return { apiVersion: API_VERSION, kind, metadata, spec };
}
