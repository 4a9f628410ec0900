import { expect, test } from 'vitest';
import { duration, toMilliseconds } from './common.ts';
import { conditionOf, holds, isObserved } from './conditions.ts';
import { fleetSpec } from './fleet.ts';
import { forkSpec } from './fork.ts';
import { presetSpec } from './preset.ts';
import { taskSpec } from './task.ts';

const task = { fleet: 'shop', prompt: 'x' };
const lead = { agent: ['claude'] };
const roles = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`r${n}`, { mode: 'consult', ...lead }]));

test('defaults reach nested objects', () => {
  expect(fleetSpec.parse({})).toMatchObject({
    replicas: 1,
    idleTimeout: '10m',
    landing: { slots: 1, publish: 'Never' },
  });
  expect(taskSpec.parse(task)).toMatchObject({ priority: 0, attempts: 3, timeout: '2h' });
  expect(forkSpec.parse({ fleet: 'shop' }).role).toBe('Named');
});

test.each([
  ['agent or command', fleetSpec, { agent: ['claude'] }, { agent: ['claude'], command: ['sh'] }],
  ['a Preset stands alone', fleetSpec, { agent: ['shop.night'] }, { agent: ['shop.night', 'codex'] }],
  [
    'no password',
    fleetSpec,
    { repository: { url: 'https://example.com/a' } },
    { repository: { url: 'https://u:p@example.com/a' } },
  ],
  ['no local url', fleetSpec, { repository: { url: 'git@example.com:a.git' } }, { repository: { url: 'file:///a' } }],
  ['no option as a branch', fleetSpec, { repository: { branch: 'a/b-c' } }, { repository: { branch: '--force' } }],
  ['our variables', fleetSpec, { sandbox: { env: { A_1: '' } } }, { sandbox: { env: { ROOST_A: '' } } }],
  ['prompt bytes', taskSpec, { ...task, prompt: 'é'.repeat(2 ** 17) }, { ...task, prompt: `${'é'.repeat(2 ** 17)}x` }],
  ['one-line ids', taskSpec, { ...task, id: 'Ünï côde' }, { ...task, id: 'a\nb' }],
  ['file names', taskSpec, { ...task, files: { 'a.md': '' } }, { ...task, files: { '../a.md': '' } }],
  ['task.md', taskSpec, { ...task, files: { 'tasks.md': '' } }, { ...task, files: { 'task.md': '' } }],
  ['a lead of targets', presetSpec, { lead }, { lead: { agent: ['night'] } }],
  ['how many keys', presetSpec, { lead, roles: roles(16) }, { lead, roles: roles(17) }],
])('%s', (_rule, schema, good, bad) => {
  expect([good, bad].map((value) => schema.safeParse(value).success)).toEqual([true, false]);
});

test('durations are read as Go reads them, and fit a timer', () => {
  expect(['45s', '1h30m', '999h'].map((text) => toMilliseconds(duration.parse(text)))).toEqual([
    45_000,
    5_400_000,
    2 ** 31 - 1,
  ]);
  expect(['', '5', '1d', '30m1h', '-1s'].filter((text) => duration.safeParse(text).success)).toEqual([]);
});

test('conditions are read by type, and status by generation', () => {
  const ready = { type: 'Ready', status: 'False' };
  const object = {
    metadata: { generation: 2 },
    status: { observedGeneration: 1, conditions: [ready, { type: 'Stalled', status: 'True' }] },
  };
  expect(conditionOf(object, 'Ready')).toBe(ready);
  expect(['Ready', 'Stalled', 'Reconciling'].map((type) => holds(object, type))).toEqual([false, true, false]);
  expect([object, { ...object, metadata: { generation: 1 } }].map(isObserved)).toEqual([false, true]);
});
