export const PROVIDERS = ['claude', 'codex', 'gemini', 'grok'] as const;
export type Provider = (typeof PROVIDERS)[number];

/** `provider[:model][/effort][@account[,account...]]`. No account means any account. */
export interface Target {
  provider: Provider;
  model?: string;
  effort?: string;
  accounts: string[];
}

export const TARGET_FORM = 'provider[:model][/effort][@account]';

// The API server checks these too, so they keep to RE2.
const MODEL = String.raw`[^:@/\s]+`;
const EFFORT = '[a-z]+';
const ACCOUNT = '[A-Za-z0-9][A-Za-z0-9._-]*';
export const TARGET_PATTERN = `(${PROVIDERS.join('|')})(:${MODEL})?(/${EFFORT})?(@${ACCOUNT}(,${ACCOUNT})*)?`;
export const PRESET_PATTERN = '[a-z0-9][a-z0-9.-]*';

export class BadTarget extends Error {}

export function isProvider(word: string): word is Provider {
  return (PROVIDERS as readonly string[]).includes(word);
}

/** Where a target or a preset may stand, a bare word that is not a provider names a preset. */
export function namesPreset(text: string): boolean {
  return !/[:/@]/.test(text) && !isProvider(text.trim());
}

function cut(text: string, separator: string): [string, string | undefined] {
  const at = text.indexOf(separator);
  return at < 0 ? [text.trim(), undefined] : [text.slice(0, at).trim(), text.slice(at + 1).trim()];
}

export function parseTarget(text: string): Target {
  const [rung, accountList] = cut(text, '@');
  const [head, effort] = cut(rung, '/');
  const [provider, model] = cut(head, ':');
  const accounts = accountList?.split(',').map((account) => account.trim()) ?? [];
  const check = (part: string | undefined, pattern: string, rule: string) => {
    if (part === undefined || new RegExp(`^${pattern}$`).test(part)) return;
    throw new BadTarget(`"${text}" is not a target (${TARGET_FORM}): ${rule}.`);
  };

  if (!isProvider(provider)) {
    throw new BadTarget(`"${provider}" is not a provider: use one of ${PROVIDERS.join(', ')}.`);
  }
  check(model, MODEL, 'after ":" comes a model name, without spaces or another ":"');
  check(effort, EFFORT, 'after "/" comes an effort in lower case, such as high');
  for (const account of accounts) {
    check(account, ACCOUNT, 'after "@" come account names, of letters, digits, ".", "_" and "-"');
  }
  return { provider, ...(model && { model }), ...(effort && { effort }), accounts };
}

export function formatTarget({ provider, model, effort, accounts }: Target): string {
  const part = (mark: string, value: string | undefined) => (value ? mark + value : '');
  return provider + part(':', model) + part('/', effort) + part('@', accounts.join(','));
}
