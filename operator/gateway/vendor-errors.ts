// Decides what a sandbox sees of a vendor's error.
import type { IncomingHttpHeaders } from 'node:http';
import parseDuration from 'parse-duration';
import { HttpError } from '../errors.ts';
import { oneLine } from '../text.ts';
import type { Account } from './accounts.ts';
import { badAccount, replyOf, type Reply } from './refusal.ts';
import { pick } from './upstream.ts';
import type { Vendor } from './vendors.ts';

/** A CLI may sit out a limit this short, which is cheaper than starting the attempt again. */
const SHORT_WAIT_MS = 10_000;
const LONGEST_WAIT_MS = 8 * 24 * 60 * 60_000;
const PIECE_OF_KEY = 12;

export interface VendorError {
  status: number;
  headers: IncomingHttpHeaders;
  body: string;
}

/** Looks for pieces, so that a key that was escaped, masked or cut short is found too. */
function echoes(text: string, key: string): boolean {
  const size = Math.min(PIECE_OF_KEY, key.length);
  return Array.from({ length: key.length - size + 1 }, (_, start) => key.slice(start, start + size)).some((piece) =>
    text.includes(piece),
  );
}

function waitOf(headers: IncomingHttpHeaders, now: number): number | undefined {
  const retryAfter = headers['retry-after'] ?? '';
  const told = /^[\d.]+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - now;
  // OpenAI may instead say when each of its limits resets.
  const resets = ['requests', 'tokens']
    .filter((limit) => headers[`x-ratelimit-remaining-${limit}`] === '0')
    .map((limit) => parseDuration(String(headers[`x-ratelimit-reset-${limit}`])) ?? NaN);
  const wait = Number.isNaN(told) ? Math.max(...resets) : told;
  return Number.isFinite(wait) ? Math.min(wait, LONGEST_WAIT_MS) : undefined;
}

function vendorMessage(body: string): string {
  try {
    return oneLine((JSON.parse(body) as { error: { message: string } }).error.message, 300);
  } catch {
    return '';
  }
}

export function replyToError(error: VendorError, vendor: Vendor, account: Account, now: number): Reply {
  const { status } = error;
  if (status < 400) return replyOf(badAccount(account.name, `The baseUrl of ${account.name} redirects.`));

  const headers = pick(error.headers, /^(content-type|retry-after|x-should-retry|(x-)?request-id)$/);
  const compressed = (error.headers['content-encoding'] ?? 'identity') !== 'identity';
  const withheld = compressed || echoes(error.body + JSON.stringify(headers), account.key);
  // A 401 may quote the key masked, which leaves pieces too short to look for.
  const said = withheld || status === 401 ? '' : vendorMessage(error.body);

  if (status === 401 || status === 403) {
    return replyOf(badAccount(account.name, `The key of ${account.name} was refused (${said || status}).`));
  }
  const wait = waitOf(error.headers, now);
  if (status === 429 && (wait === undefined || wait > SHORT_WAIT_MS)) {
    const resetsAt = wait === undefined ? undefined : now + wait;
    const until = resetsAt ? `, which resets at ${new Date(resetsAt).toISOString()}` : '';
    const message = `${account.name} has reached a limit${until}. ${said}`;
    return {
      status,
      headers: { 'content-type': 'application/json', 'x-should-retry': 'false' },
      body: JSON.stringify(vendor.limitBody(message.trim(), resetsAt)),
    };
  }
  if (withheld)
    return replyOf(new HttpError(status, `The vendor's ${status} is withheld, since it may quote the key.`));
  return { status, headers, body: error.body };
}
