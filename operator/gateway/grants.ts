import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { HttpError } from '../errors.ts';
import { RUNNER_ROUTES, type Grant } from '../routes.ts';
import { operatorAway } from './refusal.ts';
import { answerTo, open, readSome } from './upstream.ts';

/** The operator's word on a token. `undefined` means that it gave none. */
export type AskOperator = (token: string) => Promise<Grant | HttpError | undefined>;

export function askOperator(operator: URL, timeoutMs = 3000): AskOperator {
  const ask: AskOperator = async (token) => {
    const options = { headers: { authorization: `Bearer ${token}` }, signal: AbortSignal.timeout(timeoutMs) };
    const answer = await answerTo(open(new URL(RUNNER_ROUTES.grant, operator), options).end());
    const body = await readSome(answer);
    if (answer.statusCode === 401) return new HttpError(401, "This is not a sandbox's token.");
    if (answer.statusCode === 403) return new HttpError(403, 'This sandbox runs no model agent now.');
    return answer.statusCode === 200 ? (JSON.parse(body) as Grant) : undefined;
  };
  return (token) => ask(token).catch(() => undefined);
}

export const GRANT_LIMITS = {
  /** How long the operator is not asked again. */
  freshMs: 3000,
  /** How long a grant outlives the operator's last word. Only the operator can tell that a token has expired. */
  keptMs: 60 * 60_000,
  count: 10_000,
};

interface Held {
  job: string;
  grant: Grant;
  askedAt: number;
  grantedAt: number;
}

/** The last grant of each token. A token holds one entry, so a sandbox that invents jobs evicts only itself. */
export class Grants {
  readonly #ask: AskOperator;
  readonly #now: () => number;
  // Read with `peek`, so that the one granted longest ago goes first.
  readonly #held = new LRUCache<string, Held>({ max: GRANT_LIMITS.count });
  readonly #asking = new Map<string, Promise<Grant>>();

  constructor(ask: AskOperator, now = () => performance.now()) {
    this.#ask = ask;
    this.#now = now;
  }

  /** Rejects with an `HttpError`. */
  async of(token: string, job: string): Promise<Grant> {
    const hash = createHash('sha256').update(token).digest('base64');
    const held = this.#held.peek(hash);
    if (held?.job === job && this.#now() - held.askedAt < GRANT_LIMITS.freshMs) return held.grant;

    const key = `${hash} ${job}`;
    const asking = this.#asking.get(key) ?? this.#renew(token, hash, job).finally(() => this.#asking.delete(key));
    this.#asking.set(key, asking);
    return asking;
  }

  async #renew(token: string, hash: string, job: string): Promise<Grant> {
    const answer = await this.#ask(token);
    const now = this.#now();
    if (!answer) {
      const held = this.#held.peek(hash);
      if (held?.job !== job || now - held.grantedAt > GRANT_LIMITS.keptMs) throw operatorAway();
      held.askedAt = now;
      return held.grant;
    }
    this.#held.delete(hash);
    if (answer instanceof HttpError) throw answer;

    this.#held.set(hash, { job, grant: answer, askedAt: now, grantedAt: now });
    return answer;
  }
}
