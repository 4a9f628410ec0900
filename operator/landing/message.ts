import { idOf, TASK_TRAILER, titleOf } from '../../crds/names.ts';
import type { Task } from '../../crds/task.ts';
import { oneLine, plainText } from '../text.ts';

const ANY_TRAILER = new RegExp(String.raw`^[^\S\n]*${TASK_TRAILER}\s*:.*$\n?`, 'gim');
const ENDS_IN_TRAILERS = /\n\n(?:[\w-]+: [^\n]+\n?)+$/;

/** The message of a Task's one commit. Only Roost writes the trailer, so that an agent cannot claim another Task. */
export function commitMessage(task: Task, agentMessages: readonly string[]): string {
  const clean = (text: string) => plainText(text).replaceAll(ANY_TRAILER, '').trim();
  const own = [...new Set(agentMessages.map(clean).filter(Boolean))];
  const title = oneLine(titleOf(task), 72) || idOf(task);
  const body = own.length === 1 ? own[0]! : [clean(title) || 'Finish a task', ...own].join('\n\n');
  return `${body}${ENDS_IN_TRAILERS.test(body) ? '\n' : '\n\n'}${TASK_TRAILER}: ${idOf(task)}\n`;
}

export function taskIdIn(message: string): string | undefined {
  return new RegExp(`^${TASK_TRAILER}: (.+)$`, 'ms').exec(message.replace(/\n$/, ''))?.[1];
}
