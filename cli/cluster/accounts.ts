import { accountOf, DEFAULT_ACCOUNT, deriveName, LABELS } from '../../crds/names.ts';
import { formatTarget, isProvider, PROVIDERS, type Provider } from '../../crds/target.ts';
import { UserError } from '../../operator/errors.ts';
import { SECRETS } from '../../operator/kube/resources.ts';
import { ifStatus } from '../../operator/kube/transport.ts';
import { MANAGER } from './apply.ts';
import type { Cluster } from './connect.ts';

export interface Account {
  provider: Provider;
  account: string;
}

export type GitKey = { token: string; username?: string } | { sshKey: string; knownHosts: string };

const LABEL_VALUE = /^[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?$/;

/** Its complaints do not repeat the text, which may be a key in the wrong place. */
export function parseAccount(text: string): Account {
  const [, provider = '', account = DEFAULT_ACCOUNT] = /^([^@]*)(?:@(.*))?$/s.exec(text) ?? [];
  if (isProvider(provider) && LABEL_VALUE.test(account)) return { provider, account };
  const message = isProvider(provider)
    ? 'An account is named with up to 63 letters, digits, ".", "_" and "-", starting and ending in a letter or digit.'
    : `Log in to git or to one of ${PROVIDERS.join(', ')}, with no model. The key comes from a prompt or a pipe.`;
  throw new UserError(message, {
    fix: 'roost login claude, or with several accounts: roost login claude@team',
    exitCode: 2,
  });
}

export function accountName({ provider, account }: Account): string {
  return formatTarget({ provider, accounts: account === DEFAULT_ACCOUNT ? [] : [account] });
}

/** Reads labels only. Undefined for someone who may not list Secrets. */
export async function listAccounts({
  kube,
  namespace,
}: Cluster): Promise<(Account & { secret: string })[] | undefined> {
  const selection = { namespace, labelSelector: LABELS.provider, metadataOnly: true };
  return (await kube.list(SECRETS, selection).catch(ifStatus(403)))?.items.map(({ metadata: { name, labels } }) => ({
    provider: labels?.[LABELS.provider] as Provider,
    account: accountOf(labels),
    secret: name,
  }));
}

async function writeSecret(
  { kube, namespace }: Cluster,
  metadata: { name: string; labels: Record<string, string> },
  values: Record<string, string | undefined>,
): Promise<string> {
  // Unlike stringData, data lets an apply remove a key that the last login had.
  const encoded = Object.entries(values).flatMap(([key, text]) =>
    text ? [[key, Buffer.from(text).toString('base64')]] : [],
  );
  const secret = { metadata: { ...metadata, namespace }, data: Object.fromEntries(encoded) };
  // To log in is to replace the key, whoever wrote the last one.
  await kube.apply(SECRETS, secret, { manager: MANAGER, force: true });
  return metadata.name;
}

/** Returns the Secret's name. An account that has a Secret keeps it, so that no two claim one account. */
export async function login(
  cluster: Cluster,
  { provider, account }: Account,
  key: { apiKey: string; baseUrl?: string },
) {
  const existing = (await listAccounts(cluster))?.find((one) => one.provider === provider && one.account === account);
  const name = existing?.secret ?? deriveName(`roost-${provider}-${account}`);
  return writeSecret(cluster, { name, labels: { [LABELS.provider]: provider, [LABELS.account]: account } }, key);
}

export function loginGit(cluster: Cluster, url: string, key: GitKey): Promise<string> {
  const name = deriveName(`roost-git-${url}`);
  return writeSecret(cluster, { name, labels: { [LABELS.git]: 'true' } }, { url, ...key });
}
