import { styleText } from 'node:util';
import { plainText } from '../operator/text.ts';

export type Style = Parameters<typeof styleText>[0];

/** Plain text, in colour if the stream is a terminal that wants it (NO_COLOR and TERM=dumb say no). */
export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  const plain = plainText(text);
  const wanted = stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  return wanted ? styleText(style, plain, { validateStream: false }) : plain;
}

/** A line of the result, as it is. Text from users or agents goes through `plainText`, `paint` or `table` first. */
export function print(text = ''): void {
  process.stdout.write(`${text}\n`);
}

/** A sentence of the result that names things which users or agents chose. */
export function say(text: string): void {
  print(plainText(text));
}

/** JSON in which the controls that JSON allows, but a terminal obeys, are escaped too. */
export function printJson(value: unknown, indent = 2): void {
  const escape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  print(JSON.stringify(value, undefined, indent).replaceAll(/[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g, escape));
}

/** A remark beside the result. It goes to standard error, so that pipes stay clean. */
export function printNote(text: string): void {
  process.stderr.write(`${paint('yellow', 'note:', process.stderr)} ${plainText(text)}\n`);
}

export function printError({ message, fix }: { message: string; fix?: string | undefined }): void {
  const lines = [message.trimEnd(), ...(fix ? [`Fix: ${fix}`] : [])].join('\n');
  process.stderr.write(`${paint(['red', 'bold'], 'error:', process.stderr)} `);
  process.stderr.write(`${plainText(lines).replaceAll(/\n {0,2}/g, '\n  ')}\n`);
}
