import type { OutgoingHttpHeaders } from 'node:http';
import type { Provider } from '../../crds/target.ts';

export interface Vendor {
  /** Where the key goes when its Secret has no `baseUrl`. */
  origin: string;
  /** The only paths that a sandbox may POST to. A key can do more than inference, such as read files and batches. */
  routes: readonly string[];
  credentials(key: string): OutgoingHttpHeaders;
  /** The body of a 429 that makes this vendor's CLI stop at once. `resetsAt` is in milliseconds since the epoch. */
  limitBody(message: string, resetsAt: number | undefined): object;
}

export const VENDORS: Partial<Record<Provider, Vendor>> = {
  claude: {
    origin: 'https://api.anthropic.com',
    routes: ['/v1/messages', '/v1/messages/count_tokens'],
    credentials: (key) => ({ 'x-api-key': key }),
    limitBody: (message) => ({ type: 'error', error: { type: 'rate_limit_error', message } }),
  },
  codex: {
    origin: 'https://api.openai.com',
    routes: ['/v1/responses', '/v1/responses/compact'],
    credentials: (key) => ({ authorization: `Bearer ${key}` }),
    limitBody: (message, resetsAt) => ({
      error: { type: 'usage_limit_reached', message, resets_at: resetsAt && Math.ceil(resetsAt / 1000) },
    }),
  },
};
