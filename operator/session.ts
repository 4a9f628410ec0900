import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { howItEnded, OutputTooLarge, ProgramFailed } from './process.ts';
import { Serial } from './serial.ts';

const IDLE_MS = 5000;

export interface Place {
  cwd: string;
  env: NodeJS.ProcessEnv;
}

interface Running {
  child: ChildProcessWithoutNullStreams;
  idle: NodeJS.Timeout;
  stderr: string;
}

/**
 * A program that reads requests from its input and answers each in turn. Starting a process costs more than
 * most of the steps that land a change, so it is kept for as long as requests keep coming.
 */
export class Session {
  readonly #argv: readonly string[];
  readonly #place: Place;
  readonly #turns = new Serial();
  #running: Running | undefined;
  #isAsking = false;

  constructor(argv: readonly string[], place: Place) {
    this.#argv = argv;
    this.#place = place;
  }

  /** Resolves with the answer, less the `ending` that marks it as whole. If the program dies, the next request starts another. */
  ask(request: string, ending: string, maxBytes = Infinity): Promise<Buffer> {
    return this.#turns.run(async () => {
      const running = (this.#running ??= this.#start());
      this.#isAsking = true;
      try {
        return await this.#exchange(running, request, Buffer.from(ending), maxBytes);
      } finally {
        this.#isAsking = false;
        running.idle.refresh();
      }
    });
  }

  /** Ends the program, unless it is answering. */
  rest(): void {
    if (this.#isAsking) return;
    this.#running?.child.stdin.end();
    this.#running = undefined;
  }

  #exchange(running: Running, request: string, ending: Buffer, maxBytes: number): Promise<Buffer> {
    const { child } = running;
    return new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      let tail = Buffer.alloc(0);
      let size = 0;
      const onClose = () => {
        reject(
          size > maxBytes ? new OutputTooLarge() : new ProgramFailed(this.#argv, howItEnded(child), running.stderr),
        );
      };
      const onData = (chunk: Buffer) => {
        size += chunk.length;
        if (size > maxBytes) {
          child.stdout.destroy();
          return void child.kill('SIGKILL');
        }
        chunks.push(chunk);
        tail = Buffer.concat([tail, chunk.subarray(-ending.length)]).subarray(-ending.length);
        if (!tail.equals(ending)) return;
        child.off('close', onClose).stdout.off('data', onData);
        resolve(Buffer.concat(chunks).subarray(0, -ending.length));
      };
      running.stderr = '';
      child.on('close', onClose).stdout.on('data', onData);
      child.stdin.write(request);
    });
  }

  #start(): Running {
    const child = spawn(this.#argv[0]!, this.#argv.slice(1), this.#place);
    const isCurrent = () => this.#running?.child === child;
    const running = { child, stderr: '', idle: setTimeout(() => isCurrent() && this.rest(), IDLE_MS).unref() };
    const forget = (error?: unknown) => {
      if (error instanceof Error) running.stderr = error.message;
      if (isCurrent()) this.#running = undefined;
    };
    child.on('exit', forget).on('error', forget);
    child.stdin.on('error', () => {});
    child.stderr.setEncoding('utf8').on('data', (text: string) => (running.stderr += text));
    return running;
  }
}
