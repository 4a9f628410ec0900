import { readFileSync } from 'node:fs';

export function readText(path: string): string {
  return new TextDecoder().decode(readFileSync(path)).replaceAll(/\r\n?/g, '\n');
}
