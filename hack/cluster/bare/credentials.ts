import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { run } from '../../../operator/process.ts';

const API_NAMES = 'IP:127.0.0.1,IP:10.96.0.1,IP:10.243.0.1,DNS:kubernetes.default.svc';
const PORT_ON_NODE = 6443;

async function createKeys(pki: string): Promise<void> {
  const openssl = (line: string) => run('openssl', line.split(' '), { cwd: pki });
  await mkdir(pki, { recursive: true });
  await openssl('genrsa -out accounts.key 2048');
  await openssl(
    `req -x509 -newkey rsa:2048 -nodes -days 3650 -subj /CN=kubernetes -addext subjectAltName=${API_NAMES} -keyout api.key -out api.crt`,
  );
  await writeFile(join(pki, 'tokens.csv'), `${randomBytes(24).toString('hex')},admin,admin,system:masters\n`);
}

/** Writes one kubeconfig for the node's programs and one for the machine. The keys are made once, and kept. */
export async function writeCredentials(folder: string, name: string, port: number): Promise<void> {
  const pki = join(folder, 'pki');
  if (!existsSync(join(pki, 'tokens.csv'))) await createKeys(pki);
  const [token] = (await readFile(join(pki, 'tokens.csv'), 'utf8')).split(',');
  const authority = await readFile(join(pki, 'api.crt'), 'base64');

  const kubeconfig = (apiPort: number) =>
    dump({
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': name,
      contexts: [{ name, context: { cluster: name, user: name } }],
      clusters: [
        { name, cluster: { server: `https://127.0.0.1:${apiPort}`, 'certificate-authority-data': authority } },
      ],
      users: [{ name, user: { token } }],
    });
  await writeFile(join(pki, 'kubeconfig'), kubeconfig(PORT_ON_NODE), { mode: 0o600 });
  await writeFile(join(folder, 'kubeconfig'), kubeconfig(port), { mode: 0o600 });
}
