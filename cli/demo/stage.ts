// What the demo needs in the test cluster, beyond what a user would do.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { GROUP } from '../../crds/names.ts';
import { kubectl, type Target } from '../../hack/kubectl.ts';
import { keyForScripts } from '../../hack/model/client.ts';
import type { Scripts } from '../../hack/model/script.ts';
import { packageRoot } from '../../hack/root.ts';

const DEMO_LABEL = `${GROUP}/demo`;

/** Each run gets a new namespace: in the last one, a Fleet would adopt its store and find every task done. */
export async function replaceNamespace(target: Target): Promise<string> {
  const name = `roost-demo-${Date.now().toString(36)}`;
  const labels = { [DEMO_LABEL]: 'true', 'pod-security.kubernetes.io/enforce': 'restricted' };
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } });
  await kubectl(target, ['delete', 'namespaces', '--selector', DEMO_LABEL, '--wait=false']);
  await kubectl(target, ['create', '--validate=false', '--filename=-'], { input });
  return name;
}

/** A made-up key, with which the scripted model solves the example's tasks. */
export async function scriptedKey(target: Target): Promise<string> {
  const scripts = load(await readFile(join(packageRoot, 'examples/till-script.yaml'), 'utf8'));
  return keyForScripts(target, scripts as Scripts);
}
