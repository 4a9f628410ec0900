import type { Fork } from '../../crds/fork.ts';
import { DEFAULT_ACCOUNT } from '../../crds/names.ts';
import { formatTarget, namesPreset, parseTarget, PROVIDERS, type Target } from '../../crds/target.ts';
import type { Task } from '../../crds/task.ts';
import { AGENTS } from '../agents/index.ts';
import type { Worker } from '../runner/protocol.ts';
import type { Attempt } from '../store/entries.ts';
import { stalled, timestamp, working, type Verdict } from '../verdict.ts';
import type { Snapshot } from './snapshot.ts';

export interface Choice extends Pick<Attempt, 'agent' | 'model'> {
  worker: Worker;
}

/** Why something cannot start now, and when that will change by itself, if it is known. */
export interface Hindrance {
  verdict: Verdict;
  until?: number;
}

type World = Pick<Snapshot, 'preset' | 'accounts'>;

function rungFor(target: Target, instructions: string | undefined, { accounts }: World): Choice | Verdict {
  const { provider } = target;
  if (!AGENTS[provider]) {
    return stalled('AgentUnsupported', `Roost cannot run ${provider}: use ${Object.keys(AGENTS).join(' or ')}.`);
  }
  const known = accounts.filter((account) => account.provider === provider).map(({ name }) => name);
  const defaultFirst = known.toSorted(
    (a, b) => Number(b === DEFAULT_ACCOUNT) - Number(a === DEFAULT_ACCOUNT) || a.localeCompare(b),
  );
  const usable = target.accounts.length > 0 ? target.accounts.filter((name) => known.includes(name)) : defaultFirst;
  if (usable.length === 0) {
    const account = formatTarget({ provider, accounts: target.accounts.slice(0, 1) });
    return stalled('NoAccount', `There is no ${account} account in this namespace. Add one: roost login ${account}`);
  }
  return { agent: formatTarget(target), model: { provider, accounts: usable }, worker: { target, instructions } };
}

/** The rungs of a ladder or a Preset that could run, in order, or why none could. */
export function usableRungs(ladder: readonly string[], world: World): Choice[] | Verdict {
  const name = ladder[0]!;
  const lead = namesPreset(name) ? world.preset(name)?.spec.lead : { agent: ladder, prompt: undefined };
  if (!lead) {
    const fix = `Create it, or name one of ${PROVIDERS.join(', ')}.`;
    return stalled('PresetNotFound', `"${name}" is neither a provider nor a Preset in this namespace. ${fix}`);
  }
  const rungs = lead.agent.map((text) => rungFor(parseTarget(text), lead.prompt, world));
  const usable = rungs.filter((rung) => 'worker' in rung);
  return usable.length > 0 ? usable : (rungs[0] as Verdict);
}

function candidates(task: Task, fork: Fork | undefined, world: Snapshot): Choice[] | Verdict {
  const { agent, command } = world.fleet.spec;
  const ladder = task.spec.agent ?? fork?.spec.agent ?? agent;
  if (ladder) return usableRungs(ladder, world);
  if (command) return [{ agent: 'command', worker: { command } }];
  return stalled('NoAgent', 'Nothing says who does the work. Set agent, such as [claude], on the Fleet or the Task.');
}

/** The first rung that has an account and is not cooling down. */
export function chooseAgent(task: Task, fork: Fork | undefined, snapshot: Snapshot): Choice | Hindrance {
  const rungs = candidates(task, fork, snapshot);
  if (!Array.isArray(rungs)) return { verdict: rungs };
  const untilOf = ({ agent }: Choice) => snapshot.ledger.cooling.get(agent)?.until ?? 0;
  const free = rungs.find((rung) => untilOf(rung) <= snapshot.now);
  if (free) return free;

  const { agent } = rungs.reduce((soonest, rung) => (untilOf(rung) < untilOf(soonest) ? rung : soonest));
  const { until, limited } = snapshot.ledger.cooling.get(agent)!;
  const verdict = limited
    ? working('RateLimited', `${agent} is rate limited until ${timestamp(until)}. Waiting costs no attempt.`)
    : working('BackingOff', `${agent} has failed at once on several Tasks, so Tasks start slowly until one succeeds.`);
  return { verdict, until };
}
