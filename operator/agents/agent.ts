import type { Target } from '../../crds/target.ts';

/** What an agent CLI needs to know for one attempt. Its prompt arrives on standard input. */
export interface Launch {
  target: Target;
  /** Added to the agent's system prompt. */
  instructions: string;
  /** The clone, which is the working directory. */
  workspace: string;
  /** An empty folder outside the clone and outside /tmp, for this attempt's settings and state. */
  stateDir: string;
  /** Stands in for the vendor's origin: the gateway serves the vendor's own paths, such as /v1/messages, below it. */
  modelUrl: string;
  /** Holds the pod's token, which the gateway swaps for a key. It is renewed in place. */
  tokenFile: string;
}

export interface Invocation {
  argv: [string, ...string[]];
  env: Record<string, string>;
  /** Files to write first, by absolute path. */
  files: Record<string, string>;
}

/** How a run ended, judged by the agent's structured events and never by words in its prose. */
export type Ending =
  | { kind: 'success'; summary: string }
  /** `resetsAt` is in milliseconds since the epoch. */
  | { kind: 'limited'; message: string; resetsAt?: number }
  | { kind: 'failed'; message: string };

/** Follows one run's standard output. */
export interface Transcript {
  /** Takes one line, which may be anything, and returns what a person should see of it in the log, if anything. */
  read(line: string): string | undefined;
  /** Set once the agent has reported its end, and unset again if it then goes on working. */
  readonly ending: Ending | undefined;
}

export interface Agent {
  invocation(launch: Launch): Invocation;
  transcript(): Transcript;
}
