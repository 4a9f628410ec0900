import { spawn, type ChildProcess } from 'node:child_process';
import { Readable, type Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';

export interface RunOptions {
  cwd?: string;
  /** The whole environment. Default: this process's. */
  env?: NodeJS.ProcessEnv;
  input?: string | Uint8Array | AsyncIterable<string | Uint8Array>;
  /** Streams standard output here, and ends it, instead of collecting it. */
  output?: Writable;
  /** Exit codes that are answers rather than failures. Default: 0. */
  ok?: readonly number[];
  /** Collected output beyond this stops the program, with an `OutputTooLarge`. */
  maxBytes?: number;
  signal?: AbortSignal;
  /** Out of the reach of the terminal's Ctrl-C. */
  detached?: boolean;
}

export interface Ran {
  code: number;
  stdout: Buffer;
  stderr: string;
}

export class ProgramFailed extends Error {
  readonly stderr: string;

  constructor(argv: readonly string[], ending: string, stderr: string) {
    super(`${argv.slice(0, 3).join(' ')} ${ending}: ${stderr.trim()}`);
    this.stderr = stderr;
  }
}

export class OutputTooLarge extends Error {}

export function howItEnded({ exitCode, signalCode }: ChildProcess): string {
  return signalCode ? `was killed by ${signalCode}` : `exited ${exitCode}`;
}

const STDERR_KEPT = 16 * 1024;

/** Runs a program to its end, with no shell. */
export async function run(program: string, args: readonly string[], options: RunOptions = {}): Promise<Ran> {
  const { cwd, env, input, output, signal, detached, ok = [0], maxBytes = Infinity } = options;
  const child = spawn(program, args, { cwd, env, signal, detached });
  const chunks: Buffer[] = [];
  let size = 0;
  let stderr = '';
  let broken: unknown;
  const abandon = (error: unknown) => {
    broken ??= error;
    child.kill('SIGKILL');
  };

  // A program that stops reading early says why through its exit code.
  child.stdin.on('error', () => {});
  if (input === undefined || typeof input === 'string' || input instanceof Uint8Array) child.stdin.end(input);
  else {
    const source = input instanceof Readable ? input : Readable.from(input);
    source.on('error', abandon).pipe(child.stdin);
    // Whatever feeds it must not be left waiting for a reader.
    child.on('close', () => source.destroy());
  }

  child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-STDERR_KEPT)));
  const streamed = output && pipeline(child.stdout, output).catch(abandon);
  if (!output) {
    child.stdout.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > maxBytes) abandon(new OutputTooLarge(`${program} printed more than ${maxBytes} bytes`));
      else chunks.push(chunk);
    });
  }

  const code = await new Promise<number | null>((resolve, reject) => child.on('close', resolve).on('error', reject));
  await streamed;
  if (broken) throw broken;
  if (code === null || !ok.includes(code)) {
    throw new ProgramFailed([program, ...args], howItEnded(child), stderr);
  }
  return { code, stdout: Buffer.concat(chunks), stderr };
}
