import type { TaskEvent } from './entries.ts';
import type { TaskRecord } from './record.ts';

/** How one agent (a target, or `command`) has fared since its last success. */
export interface Cooling {
  /** It gets no work before this. */
  until: number;
  limited: boolean;
  /** The Tasks on which it has failed at once. Three of them suggest an outage rather than three bad Tasks. */
  failedOn: readonly string[];
  /** Tries since it began to cool. */
  rounds: number;
}

const SECOND = 1000;
const AT_ONCE = 60 * SECOND;
const OUTAGE = 3;
const LONGEST_RESET = 8 * 24 * 3600 * SECOND;
const WELL: Cooling = { until: 0, limited: false, failedOn: [], rounds: 0 };

// The wait grows with the tries, but no further than the number of failing Tasks warrants.
const outageWait = ({ failedOn, rounds }: Cooling) =>
  Math.min(300, 5 * 2 ** Math.min(rounds, failedOn.length - OUTAGE + 1)) * SECOND;

/** `record` is the Task's, with the event applied. */
export function coolingAfter(before: Cooling | undefined, event: TaskEvent, record: TaskRecord, at: number) {
  const cooling = before ?? WELL;
  if (event.type === 'finished' || event.type === 'blocked' || (event.type === 'landed' && event.unchanged)) {
    return cooling.limited && cooling.until > at ? before : undefined;
  }
  if (event.type === 'started') {
    if (cooling.failedOn.length < OUTAGE) return before;
    // During an outage, Tasks go one at a time.
    const probing = { ...cooling, limited: false, rounds: cooling.rounds + 1 };
    return { ...probing, until: at + outageWait(probing) };
  }
  if (event.type !== 'setback') return before;

  const { reason, resetsAt } = event.setback;
  if (reason === 'RateLimited') {
    // Attempts that ran side by side report one limit several times.
    const rounds = cooling.rounds + Number(cooling.until <= at);
    const wait = resetsAt ? resetsAt - at : Math.min(1800, 5 * 2 ** rounds) * SECOND;
    const until = at + Math.min(LONGEST_RESET, Math.max(5 * SECOND, wait));
    return { ...cooling, limited: true, rounds, until: Math.max(cooling.until, until) };
  }
  if (reason !== 'AgentFailed' || at - record.startedAt > AT_ONCE) return before;
  const failing = { ...cooling, failedOn: [...new Set([...cooling.failedOn, record.id])].slice(-20) };
  if (failing.failedOn.length < OUTAGE) return failing;
  return { ...failing, until: Math.max(cooling.until, at + outageWait(failing)) };
}
