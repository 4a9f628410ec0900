import { isDeepStrictEqual } from 'node:util';
import type { V1Deployment, V1Pod, V1PodSpec, V1StatefulSet } from '@kubernetes/client-node';
import { UserError } from '../../operator/errors.ts';
import { lastLine } from '../../operator/text.ts';
import { kubectl, kubectlLine, type Target } from '../kubectl.ts';
import { waitFor } from '../steps.ts';

type Workload = V1Deployment | V1StatefulSet;
type Rollout = 'done' | 'underway' | { pod: string; problem: string; fix: 'image' | 'logs' };

const IMAGE_FAULTS = ['ErrImageNeverPull', 'ImagePullBackOff', 'InvalidImageName'];

function isRolledOut({ metadata, spec, status }: Workload): boolean {
  const counts = [status?.replicas, status?.updatedReplicas, status?.readyReplicas];
  return (
    status?.observedGeneration === metadata?.generation && counts.every((count) => count && count === spec?.replicas)
  );
}

function programOf(spec: V1PodSpec | undefined) {
  return spec?.containers.map(({ image, env }) => ({ image, env }));
}

function faultOf(pod: V1Pod): Rollout | undefined {
  const name = pod.metadata?.name ?? '';
  for (const { state, lastState, image, restartCount } of pod.status?.containerStatuses ?? []) {
    const reason = state?.waiting?.reason ?? '';
    if (IMAGE_FAULTS.includes(reason)) return { pod: name, problem: `cannot get its image ${image}`, fix: 'image' };
    // One crash can be bad luck, such as an API server that was not up yet.
    if (reason === 'CrashLoopBackOff' && restartCount > 1) {
      const lastWords = lastLine(lastState?.terminated?.message ?? '');
      return { pod: name, problem: `keeps crashing${lastWords && ` (${lastWords})`}`, fix: 'logs' };
    }
  }
  return undefined;
}

/** A pod of an older version is about to be replaced, so its faults do not count. */
export function judgeRollout(workloads: Workload[], pods: V1Pod[]): Rollout {
  if (workloads.length > 0 && workloads.every(isRolledOut)) return 'done';
  const wanted = workloads.map(({ spec }) => programOf(spec?.template.spec));
  const current = pods.filter((pod) => wanted.some((program) => isDeepStrictEqual(program, programOf(pod.spec))));
  return current.map(faultOf).find(Boolean) ?? 'underway';
}

/** The workloads and pods that have a label. */
interface Selection {
  namespace: string;
  selector: string;
}

export async function readRollout(target: Target, { namespace, selector }: Selection): Promise<Rollout> {
  const query = ['get', 'statefulsets,deployments,pods', '-n', namespace, '--selector', selector, '--output=json'];
  const { items } = JSON.parse(await kubectl(target, query)) as { items: { kind: string }[] };
  return judgeRollout(
    items.filter(({ kind }) => kind !== 'Pod'),
    items.filter(({ kind }) => kind === 'Pod'),
  );
}

/** Unlike `kubectl rollout status`, this gives up at once on a pod that cannot start, and says why. */
export function waitForRollout(target: Target, selection: Selection): Promise<void> {
  const { namespace, selector } = selection;
  const command = `${kubectlLine(target)} -n ${namespace}`;

  async function isDone(): Promise<boolean> {
    const rollout = await readRollout(target, selection);
    if (typeof rollout === 'string') return rollout === 'done';
    const fixes = {
      image: 'Name images that the cluster can pull, or build and push them: roost install --registry PREFIX',
      logs: `${command} logs ${rollout.pod} --previous`,
    };
    throw new UserError(`The pod ${rollout.pod} ${rollout.problem}.`, { fix: fixes[rollout.fix] });
  }

  return waitFor(isDone, {
    // A cluster on this machine has no image to pull and no disk to attach.
    seconds: 'kubeconfig' in target ? 120 : 300,
    what: `the pods in ${namespace} to be ready`,
    fix: `${command} events; ${command} logs --prefix --selector ${selector}`,
  });
}
