import { idOf } from '../../crds/names.ts';
import type { Task } from '../../crds/task.ts';
import { oneLine, plainText } from '../text.ts';

const TRAILER = 'Coop-Task';
const ANY_TRAILER = new RegExp(String.raw`^[^\S\n]*${TRAILER}\s*:.*$\n?`, 'gim');
const ENDS_IN_TRAILERS = /\n\n(?:[\w-]+: [^\n]+\n?)+$/;

function titleOf(task: Task): string {
  const firstLine = task.spec.prompt.trimStart().split('\n', 1)[0]!;
  return oneLine(task.spec.title ?? firstLine.replace(/^#+ /, ''), 72) || idOf(task);
}

/** The message of a Task's one commit. Only Roost writes the trailer, so that an agent cannot claim another Task. */
export function commitMessage(task: Task, agentMessages: readonly string[]): string {
  const clean = (text: string) => plainText(text).replaceAll(ANY_TRAILER, '').trim();
  const own = [...new Set(agentMessages.map(clean).filter(Boolean))];
  const body = own.length === 1 ? own[0]! : [clean(titleOf(task)) || 'Finish a task', ...own].join('\n\n');
  return `${body}${ENDS_IN_TRAILERS.test(body) ? '\n' : '\n\n'}${TRAILER}: ${idOf(task)}\n`;
}

export function taskIdIn(message: string): string | undefined {
  return new RegExp(`^${TRAILER}: (.+)$`, 'ms').exec(message.replace(/\n$/, ''))?.[1];
}
