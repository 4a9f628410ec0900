import type { Ending } from '../agents/agent.ts';
import { lastLine, oneLine } from '../text.ts';
import type { Outcome } from './protocol.ts';
import { describeExit, SILENCE_MINUTES, type Exit } from './supervise.ts';

export interface Run {
  program: string;
  exit: Exit;
  /** What a model agent's events said. A `command` has only its exit code. */
  events?: { ending: Ending | undefined };
  folder: 'open' | 'done' | 'blocked';
}

/** What came of an attempt. Nothing here reads words in the output: agents quote errors all day. */
export function outcomeOf({ program, exit, events, folder }: Run): Outcome {
  const ending = events?.ending;
  if (ending?.kind === 'limited') return { ...ending, message: oneLine(ending.message, 500) };
  if (ending?.kind === 'success' && (exit.ok || exit.cause === 'lingering')) {
    return { kind: 'success', summary: oneLine(ending.summary, 500), folder };
  }
  if (exit.ok && !events) return { kind: 'success', summary: lastLine(exit.tail), folder };

  const output = exit.tail;
  if (exit.cause === 'stop') return { kind: 'stopped' };
  if (exit.cause === 'timeout' || exit.cause === 'silence') {
    const how = exit.cause === 'timeout' ? "ran past the Task's timeout" : `was silent for ${SILENCE_MINUTES} minutes`;
    return { kind: 'timeout', message: `"${oneLine(program, 80)}" ${how}.`, output };
  }
  if (ending?.kind === 'failed') return { kind: 'failed', message: oneLine(ending.message, 500), output };
  const how = exit.ok ? 'exited without reporting a result' : exit.how;
  return { kind: 'failed', message: describeExit(program, { ...exit, how }), output };
}
