/** A fault that a person can fix: one sentence on what is wrong, and the next thing to do. */
export class UserError extends Error {
  readonly fix: string | undefined;
  /** 1 failed, 2 usage or bad input, 3 needs a person. */
  readonly exitCode: 1 | 2 | 3;

  constructor(message: string, { fix, exitCode = 1 }: { fix?: string; exitCode?: 1 | 2 | 3 } = {}) {
    super(message);
    this.fix = fix;
    this.exitCode = exitCode;
  }
}

/** A request that one of our servers turns down. */
export class HttpError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** For `.catch()`: a missing file is `undefined`, and every other error is still an error. */
export function ifMissing(error: unknown): undefined {
  if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
  throw error;
}
