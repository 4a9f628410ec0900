import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../operator/errors.ts';
import { ProgramFailed } from '../operator/process.ts';
import { oneLine } from '../operator/text.ts';

/** Gets one line when slow work starts and one when it ends. Work that is already done says nothing. */
export type Progress = (line: string) => void;

export async function step<T>(progress: Progress, label: string, work: () => Promise<T>): Promise<T> {
  const began = Date.now();
  progress(`${label} ...`);
  const result = await work().catch((error: unknown) => {
    if (!(error instanceof ProgramFailed)) throw error;
    const lastWords = error.stderr
      .trim()
      .split('\n')
      .slice(-8)
      .map((line) => oneLine(line, 500))
      .join('\n');
    throw new UserError(`${label} failed:\n${lastWords || error.message}`, {
      fix: 'Mend what it names, and run this again. Finished steps are not repeated.',
    });
  });
  progress(`${label}: done in ${((Date.now() - began) / 1000).toFixed(1)} s`);
  return result;
}

/** `Promise.all`, except that a failure waits for the rest, so that no work outlives the lock it runs under. */
export async function together<T extends readonly unknown[] | []>(work: T) {
  await Promise.allSettled(work);
  return Promise.all(work);
}

interface Patience {
  seconds: number;
  /** Completes "Gave up waiting for ...". */
  what: string;
  fix: string;
}

export async function waitFor(isDone: () => Promise<boolean>, { seconds, what, fix }: Patience): Promise<void> {
  const deadline = Date.now() + seconds * 1000;
  while (!(await isDone())) {
    if (Date.now() > deadline) throw new UserError(`Gave up waiting for ${what} after ${seconds} s.`, { fix });
    await sleep(250);
  }
}

export function succeeds(attempt: Promise<unknown>): Promise<boolean> {
  return attempt.then(
    () => true,
    () => false,
  );
}
