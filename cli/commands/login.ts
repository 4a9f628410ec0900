import { AGENTS } from '../../operator/agents/index.ts';
import { UserError } from '../../operator/errors.ts';
import { askForKey } from '../ask.ts';
import { accountName, login, parseAccount } from '../cluster/accounts.ts';
import { requireNamespace, withCluster } from '../cluster/connect.ts';
import type { Globals } from '../command.ts';
import { print, printNote } from '../output.ts';

function checkBaseUrl(text: string): void {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
    const fix = 'write it as https://llm.example.com, with no key or query in it';
    throw new UserError('--base-url is not the url of an API.', { fix, exitCode: 2 });
  }
  if (url.protocol === 'http:') printNote("The gateway sends a key over http only if the chart's allowHttp is set.");
}

export function run(agent: string, options: Globals & { baseUrl?: string }): Promise<void> {
  const account = parseAccount(agent);
  const { baseUrl } = options;
  if (baseUrl !== undefined) checkBaseUrl(baseUrl);
  if (!(account.provider in AGENTS)) printNote(`Roost runs only ${Object.keys(AGENTS).join(' and ')}.`);
  return withCluster(options, async (cluster) => {
    await requireNamespace(cluster);
    const apiKey = await askForKey(`the API key of ${accountName(account)}`);
    const secret = await login(cluster, account, { apiKey, baseUrl });
    print(
      `Stored the key of ${accountName(account)} in the Secret ${cluster.namespace}/${secret}. No sandbox sees it.`,
    );
  });
}
