import type { Command } from '@commander-js/extra-typings';
import { command, lazy } from '../command.ts';

export function declareLogin(roost: Command): void {
  const login = command(
    roost,
    'login',
    "Store a model's API key, which is read from a hidden prompt or from standard input",
    'roost login claude',
    'roost login codex@team --base-url https://llm.example.com < key.txt',
  )
    .usage('[options] <agent[@account] | git>')
    .argument('<agent>', 'claude or codex; add @NAME to keep several accounts')
    .option('--base-url <url>', "where the key is sent (default: the vendor's API)")
    .action(lazy(() => import('../commands/login.ts')));

  command(
    login as unknown as Command,
    'git',
    "Store a git host's token, read in the same way, or an ssh key",
    'roost login git https://git.example.com/acme/',
    'roost login git git@git.example.com:acme/ --ssh-key deploy_key --known-hosts known_hosts',
  )
    .argument('[url-prefix]', 'the urls that the key may be sent to (default: the url in fleet.yaml, or origin)')
    .option('--username <name>', 'the name that goes with the token')
    .option('--ssh-key <file>', 'a private key with no passphrase')
    .option('--known-hosts <file>', "the host's public keys")
    .action(lazy(() => import('../commands/login-git.ts')));
}
