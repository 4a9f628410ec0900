import { expect, test } from 'vitest';
import { missingAccounts } from './ladders.ts';

const fleet = (...agent) => ({ kind: 'Fleet', metadata: { name: 'shop' }, spec: { agent } });
const preset = { kind: 'Preset', metadata: { name: 'shop.night' }, spec: { lead: { agent: ['codex/high'] } } };
const accounts = [{ provider: 'claude', account: 'team' }];

test.each([
  ['a command', [{ kind: 'Fleet', spec: { command: ['sh'] } }], [], []],
  ['any account of the provider', [fleet('claude:opus')], [], []],
  ['a pinned account', [fleet('claude@solo')], ['claude@solo'], []],
  ['the default account, pinned', [fleet('claude@default')], ['claude'], []],
  ['one rung is enough', [fleet('codex', 'claude@solo,team')], [], ['codex', 'claude@solo']],
  ["a Task's own ladder", [fleet('claude'), { kind: 'Task', spec: { agent: ['codex'] } }], ['codex'], []],
  ["a Preset's lead", [fleet('shop.night'), preset], ['codex'], []],
  ['a Preset that nothing names', [fleet('claude'), preset], [], []],
])('%s', (_, manifests, needed, skipped) => {
  expect(missingAccounts(manifests, accounts)).toEqual({ needed, skipped });
});
