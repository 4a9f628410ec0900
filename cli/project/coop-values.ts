import { join, split } from 'shlex';
import { z } from 'zod';

const DOCKER_SIZE = /^(\d{1,15}(?:\.\d+)?) ?(?:([kmgt])i?)?b?$/i;

export const memory = z.string().regex(DOCKER_SIZE, 'write a size such as 512m or 4g');
export const cpus = z.string().regex(/^(\d{1,4}|\d{0,4}\.\d{1,3})$/, 'write a number such as 2 or 0.5');

/** Docker's `512m` is mebibytes, where Kubernetes would read half a byte. To Docker, zero means no limit. */
export function limitsOf(box: { memory?: string; cpus?: string }): Record<string, string> {
  const [, size, unit] = DOCKER_SIZE.exec(box.memory ?? '') ?? [];
  return {
    ...(Number(box.cpus) > 0 && { cpu: String(Number(box.cpus)) }),
    ...(Number(size) > 0 && { memory: `${size}${unit ? `${unit.toUpperCase()}i` : ''}` }),
  };
}

const QUOTED = /\\[^]|'[^']*'|"(?:\\[^]|[^"\\])*"/g;
/** An operator, a variable, an assignment, a comment or a second command: no program would want these as arguments. */
const MEANT_FOR_A_SHELL = /&&|\|\||;(\s|$)|\s[|&<#]|\s\d?>|\$[\w{(]|`|^\w+=|^#|\n[^\s-]/;
const CHANGED_BY_A_SHELL = /[|&;<>()$*?[{~\n]/;

/**
 * coop splits a gate into words and runs it with no shell. This gives a shell line that passes the same words, unless
 * the gate makes sense only in a shell. It throws on a quote that is never closed.
 */
export function shellLineOf(gate: string): string {
  const unquoted = gate.replaceAll(QUOTED, '_');
  if (MEANT_FOR_A_SHELL.test(unquoted)) return gate;
  const words = split(gate.replaceAll('\\\n', ''));
  const expandsInQuotes = gate.match(QUOTED)?.some((piece) => piece.startsWith('"') && /[$`]/.test(piece));
  return expandsInQuotes || CHANGED_BY_A_SHELL.test(unquoted) ? join(words) : gate;
}
