import { namesPreset, parseTarget } from '../../crds/target.ts';
import { accountName, type Account } from '../cluster/accounts.ts';
import type { Manifest } from '../project/manifests.ts';

/** Logins to ask for, such as `claude@team`. */
export interface MissingAccounts {
  /** For ladders on which no rung has an account. */
  needed: string[];
  /** Rungs that will be passed over. */
  skipped: string[];
}

function laddersOf(manifests: readonly Manifest[]): string[][] {
  const ladders = manifests.flatMap(({ kind, spec }) => (kind !== 'Preset' && spec.agent ? [spec.agent] : []));
  const named = new Set(ladders.flat());
  const leads = manifests.flatMap(({ kind, metadata, spec }) =>
    kind === 'Preset' && named.has(metadata.name) ? [spec.lead.agent] : [],
  );
  return [...ladders.filter((ladder) => !ladder.some(namesPreset)), ...leads];
}

export function missingAccounts(manifests: readonly Manifest[], accounts: readonly Account[]): MissingAccounts {
  const [needed, skipped] = [new Set<string>(), new Set<string>()];
  for (const ladder of laddersOf(manifests)) {
    const rungs = ladder.map(parseTarget).flatMap(({ provider, accounts: pinned }) => {
      const held = accounts.filter((one) => one.provider === provider).map(({ account }) => account);
      if (pinned.length === 0) return [{ name: provider as string, has: held.length > 0 }];
      return pinned.map((account) => ({ name: accountName({ provider, account }), has: held.includes(account) }));
    });
    if (!rungs.some(({ has }) => has)) needed.add(rungs[0]!.name);
    else for (const { name, has } of rungs) if (!has) skipped.add(name);
  }
  return { needed: [...needed], skipped: [...skipped] };
}
