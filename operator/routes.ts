// What the programs and the CLI say to each other over HTTP. Every call carries `Authorization: Bearer TOKEN`.
// A refusal is a 4xx with a `Refusal`; a 503 means "try again".
import type { Provider } from '../crds/target.ts';

export const OPERATOR_PORT = 8080;
export const GATEWAY_PORT = 8080;

export interface Refusal {
  message: string;
  fix?: string;
}

/** Called with a pod's token. The gateway passes `connect` and `pack` through, and asks for `grant` itself. */
export const RUNNER_ROUTES = {
  /** A WebSocket; see `runner/protocol.ts`. */
  connect: '/runner/connect',
  /** GET with `?want=ID&want=ID&have=ID`: a pack from the view. */
  pack: '/runner/pack',
  /** GET: a `Grant`; 403 if the pod runs no model agent now; 401 for a token that is not a sandbox's. */
  grant: '/runner/grant',
} as const;

/** The gateway serves a provider's API below this. The job only keeps one attempt's grant apart from the next's. */
export function modelPath(job: string, provider: string): string {
  return `/models/${job}/${provider}`;
}

/** What a sandbox may use now. */
export interface Grant {
  namespace: string;
  provider: Provider;
  /** Values of the label `roost.dev/account`, in order of preference. Never empty. */
  accounts: string[];
}

/** Called by the CLI, with a token of the namespace's viewer or driver. Only `PUT` needs the driver. */
export function fleetRoutes(namespace: string, fleet: string) {
  const root = `/api/namespaces/${namespace}/fleets/${fleet}`;
  return {
    /** GET: a `StoreState`. */
    store: `${root}/store`,
    /**
     * PUT with `?branch=NAME&commit=ID`, and a pack of what the store lacks: moves the base, and answers with a
     * `StoreState`. For a Fleet with a url, send neither query nor body: the operator fetches at once instead.
     */
    base: `${root}/base`,
    /** GET with `?want=ID&have=ID&have=ID`: a pack of the real history. Unknown `have`s are ignored. */
    pack: `${root}/pack`,
    /** GET with `?from=BYTE&follow=true`: plain text. With `follow`, it ends once the Task can no longer go on alone. */
    log: (task: string) => `${root}/tasks/${task}/log`,
  };
}

export interface StoreState {
  /** Absent until this Fleet has been given a base. `roots` are the commits with no parent. */
  base?: { branch: string; commit: string; roots: string[] };
  /** Paths of the base that sandboxes do not see. */
  hidden: string[];
  lines: LineState[];
}

export interface LineState {
  /** The id of the named Fork whose line this is. Absent for the Fleet's own line. */
  fork?: string;
  /** In the real history. */
  tip: string;
  /** Ids of the Tasks that have landed here and that the base lacks, oldest first. */
  tasks: string[];
  /**
   * `current`: the line contains the base. `following`: the base has moved, and the line is being replayed and gated.
   * `stuck`: that gave a conflict or a red gate, which `problem` describes.
   */
  state: 'current' | 'following' | 'stuck';
  problem?: string;
}
