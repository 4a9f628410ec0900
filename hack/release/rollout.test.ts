import { expect, test } from 'vitest';
import { judgeRollout } from './rollout.ts';

const spec = (image) => ({ containers: [{ name: 'operator', image }] });
const workload = ({ replicas = 1, ...status } = {}) => ({
  metadata: { generation: 2 },
  spec: { replicas, template: { spec: spec('roost:new') } },
  status: { observedGeneration: 2, replicas, updatedReplicas: replicas, readyReplicas: replicas, ...status },
});
const waitingPod = (image, reason, restartCount = 0) => ({
  metadata: { name: 'operator-0' },
  spec: spec(image),
  status: {
    containerStatuses: [
      {
        image,
        restartCount,
        state: { waiting: { reason } },
        lastState: { terminated: { message: 'at main\nboom\n' } },
      },
    ],
  },
});
const unready = workload({ readyReplicas: undefined });

test.each([
  ['all is new and ready', [workload(), workload()], [], 'done'],
  ['one of two is not ready', [workload(), unready], [], 'underway'],
  ['the status is about the last version', [workload({ observedGeneration: 1 })], [], 'underway'],
  ['the ready pod is an old one', [workload({ updatedReplicas: 0 })], [], 'underway'],
  ['it is scaled to zero', [workload({ replicas: 0 })], [], 'underway'],
  ['nothing is there', [], [], 'underway'],
  ['the last version crashes', [unready], [waitingPod('roost:old', 'CrashLoopBackOff', 9)], 'underway'],
  ['this version crashed once', [unready], [waitingPod('roost:new', 'CrashLoopBackOff', 1)], 'underway'],
  [
    'this version keeps crashing',
    [unready],
    [waitingPod('roost:new', 'CrashLoopBackOff', 2)],
    { pod: 'operator-0', problem: 'keeps crashing (boom)', fix: 'logs' },
  ],
  [
    'the image is missing',
    [unready],
    [waitingPod('roost:new', 'ImagePullBackOff')],
    { pod: 'operator-0', problem: 'cannot get its image roost:new', fix: 'image' },
  ],
])('%s', (_, workloads, pods, verdict) => {
  expect(judgeRollout(workloads, pods)).toEqual(verdict);
});
