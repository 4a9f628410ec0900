import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Git } from './git.ts';

export interface GitLogin {
  token?: string;
  username?: string;
  sshKey?: string;
  knownHosts?: string;
}

export interface Remote {
  url: string;
  /** Default: the remote's HEAD. */
  branch?: string;
  login?: GitLogin;
  signal: AbortSignal;
}

export class NoSuchBranch extends Error {}

const FETCHED_REF = 'refs/roost/fetched';

/** Whether a Secret for `prefix` may be sent to `url`. "https://host" does not cover "https://host.example.com". */
export function covers(prefix: string, url: string): boolean {
  if (!url.startsWith(prefix) || /(^|\/)(\.|%2e){2}(\/|$)/i.test(url)) return false;
  const rest = url.slice(prefix.length);
  return /[/:]$/.test(prefix) || rest.startsWith('/') || rest === '' || rest === '.git';
}

// Credentials travel in the environment and in a private folder: never in an argument, a url or the repository.
async function loginEnv({ token, username, sshKey, knownHosts }: GitLogin, dir: string): Promise<NodeJS.ProcessEnv> {
  await writeFile(join(dir, 'key'), `${sshKey ?? ''}\n`, { mode: 0o600 });
  await writeFile(join(dir, 'hosts'), `${knownHosts ?? ''}\n`);
  const ssh = `-F none -o BatchMode=yes -o IdentitiesOnly=yes -o StrictHostKeyChecking=yes -o ConnectTimeout=20`;
  const settings = { 'http.lowSpeedLimit': '1', 'http.lowSpeedTime': '60' };
  const basic = token && {
    'http.extraHeader': `Authorization: Basic ${Buffer.from(`${username ?? 'x-access-token'}:${token}`).toString('base64')}`,
    // A redirect would take the header to whichever host it names.
    'http.followRedirects': 'false',
  };
  const config = Object.entries({ ...settings, ...basic });
  return {
    GIT_ALLOW_PROTOCOL: 'https:http:ssh',
    GIT_SSH_COMMAND: `ssh ${ssh} -i '${dir}/key' -o UserKnownHostsFile='${dir}/hosts'`,
    GIT_CONFIG_COUNT: String(config.length),
    ...Object.fromEntries(config.map(([key], index) => [`GIT_CONFIG_KEY_${index}`, key])),
    ...Object.fromEntries(config.map(([, value], index) => [`GIT_CONFIG_VALUE_${index}`, value])),
  };
}

/** Brings one branch of a remote into the repository. */
export async function fetchBranch(git: Git, remote: Remote): Promise<{ branch: string; commit: string }> {
  const { url, login = {}, signal } = remote;
  const dir = await mkdtemp(join(tmpdir(), 'roost-login-'));
  try {
    const options = { env: await loginEnv(login, dir), signal };
    const asked = remote.branch ? `refs/heads/${remote.branch}` : 'HEAD';
    const listed = (await git.lines(['ls-remote', '--symref', '--', url, asked], options))
      .map((line) => line.split('\t'))
      .flatMap(([value = '', name]) => (name === asked ? [value] : []));
    const commit = listed.find((value) => !value.startsWith('ref: '));
    const branch = remote.branch ?? listed[0]?.match(/^ref: refs\/heads\/(.+)$/)?.[1];
    if (!commit || !branch) throw new NoSuchBranch();
    if (commit === (await git.resolve(FETCHED_REF))) return { branch, commit };

    const refspec = `+refs/heads/${branch}:${FETCHED_REF}`;
    await git.run(['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--', url, refspec], options);
    return { branch, commit: await git.text(['rev-parse', '--verify', FETCHED_REF]) };
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}
