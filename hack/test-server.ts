import { gzipSync } from 'node:zlib';
import type { V1ConfigMap, V1Deployment, V1Namespace, V1Service } from '@kubernetes/client-node';
import { digest } from './digest.ts';
import { bundle } from './images/bundle.ts';
import { referenceOf } from './images/image.ts';
import { sandboxImage } from './images/roost.ts';
import { APPLY, kubectl, type Target } from './kubectl.ts';
import { waitForRollout } from './release/rollout.ts';

export const TEST_NAMESPACE = 'roost-test';

export interface TestServer {
  /** Pods reach it at `http://NAME.roost-test.svc.cluster.local`. */
  name: string;
  /** A program that listens on port 8080, relative to the package. */
  entry: string;
}

type Objects = [V1Namespace, V1ConfigMap, V1Deployment, V1Service];

function objectsOf(name: string, program: string): Objects {
  const labels = { 'app.kubernetes.io/name': name };
  const metadata = { name, namespace: TEST_NAMESPACE, labels };
  const container = {
    name,
    // Unlike the roost image, this one stays the same when Roost is edited, so the server keeps running.
    image: referenceOf(sandboxImage()),
    imagePullPolicy: 'Never',
    command: ['sh', '-c', 'gunzip </program/main.mjs.gz >/tmp/main.mjs && exec node /tmp/main.mjs'],
    env: [{ name: 'PROGRAM_DIGEST', value: digest(program) }],
    readinessProbe: { tcpSocket: { port: 8080 }, periodSeconds: 1 },
    terminationMessagePolicy: 'FallbackToLogsOnError',
    volumeMounts: [{ name: 'program', mountPath: '/program' }],
  };
  const pod = {
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    terminationGracePeriodSeconds: 0,
    containers: [container],
    volumes: [{ name: 'program', configMap: { name } }],
  };
  return [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: TEST_NAMESPACE } },
    // Compressed, since a ConfigMap holds 1 MiB.
    {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata,
      binaryData: { 'main.mjs.gz': gzipSync(program).toString('base64') },
    },
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata,
      spec: {
        strategy: { type: 'Recreate' },
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: pod },
      },
    },
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata,
      spec: { selector: labels, ports: [{ port: 80, targetPort: 8080 }] },
    },
  ];
}

/** Runs one of our programs in the test cluster, and waits until it listens. An unchanged one is left running. */
export async function deployTestServer(target: Target, { name, entry }: TestServer): Promise<void> {
  const list = { apiVersion: 'v1', kind: 'List', items: objectsOf(name, await bundle(entry)) };
  await kubectl(target, [...APPLY, '--validate=false', '--filename=-'], { input: JSON.stringify(list) });
  await waitForRollout(target, { namespace: TEST_NAMESPACE, selector: `app.kubernetes.io/name=${name}` });
}
