import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { OutputTooLarge, ProgramFailed } from '../process.ts';
import { Serial } from '../serial.ts';

const IDLE_MS = 5000;
/** A few bytes of nested trees can stand for millions of paths. */
const ANSWER_LIMIT = 32 * 1024 * 1024;

interface Running {
  child: ChildProcessWithoutNullStreams;
  idle: NodeJS.Timeout;
  stderr: string;
}

/**
 * A git command that reads requests from its input and answers each in turn. Starting a process costs more than
 * most of the steps that land a change, so it is kept for as long as requests keep coming.
 */
export class Session {
  readonly #args: readonly string[];
  readonly #options: { cwd: string; env: NodeJS.ProcessEnv };
  readonly #turns = new Serial();
  #running: Running | undefined;
  #isAsking = false;

  constructor(args: readonly string[], options: { cwd: string; env: NodeJS.ProcessEnv }) {
    this.#args = args;
    this.#options = options;
  }

  /** Resolves with the answer, less the `ending` that marks it as whole. If git dies of it, the next request starts another. */
  ask(request: string, ending: string): Promise<string> {
    return this.#turns.run(async () => {
      const running = (this.#running ??= this.#start());
      this.#isAsking = true;
      try {
        return await this.#exchange(running, request, ending);
      } finally {
        this.#isAsking = false;
        running.idle.refresh();
      }
    });
  }

  #exchange(running: Running, request: string, ending: string): Promise<string> {
    const { child } = running;
    return new Promise((resolve, reject) => {
      const parts: string[] = [];
      let tail = '';
      let size = 0;
      const onClose = (code: number | null) => {
        const how = code === null ? `was killed by ${child.signalCode}` : `exited ${code}`;
        reject(
          size > ANSWER_LIMIT ? new OutputTooLarge() : new ProgramFailed(['git', ...this.#args], how, running.stderr),
        );
      };
      const onData = (text: string) => {
        size += text.length;
        if (size > ANSWER_LIMIT) return void child.kill('SIGKILL');
        parts.push(text);
        tail = (tail + text).slice(-ending.length);
        if (tail !== ending) return;
        child.off('close', onClose).stdout.off('data', onData);
        resolve(parts.join('').slice(0, -ending.length));
      };
      running.stderr = '';
      child.on('close', onClose).stdout.on('data', onData);
      child.stdin.write(request);
    });
  }

  #start(): Running {
    const child = spawn('git', this.#args, this.#options);
    const forget = () => this.#running?.child === child && (this.#running = undefined);
    const idle = setTimeout(() => !this.#isAsking && (forget(), child.stdin.end()), IDLE_MS).unref();
    const running = { child, idle, stderr: '' };
    child.on('exit', forget).on('error', (error) => (forget(), (running.stderr = error.message)));
    child.stdin.on('error', () => {});
    child.stdout.setEncoding('utf8');
    child.stderr.setEncoding('utf8').on('data', (text: string) => (running.stderr += text));
    return running;
  }
}
