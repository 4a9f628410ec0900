import picomatch from 'picomatch';

const words = (text: string) => text.trim().split(/\s+/);

/** Key material: hidden even when the name ends like a template's. */
const KEYS = words(`
  *.pem *.key *.p12 *.pfx *.jks *.keystore *.p8 *.ppk *.kdbx *.pkcs12 id_rsa* id_ed25519* id_ecdsa* id_dsa*`);

const SECRETS = words(`
  .env .env.* .envrc *.secret *.secrets *.tfvars *.tfvars.json *.tfstate *.tfstate.* *.ovpn
  .netrc _netrc .npmrc .yarnrc .yarnrc.yml .pypirc .git-credentials .htpasswd
  .dockercfg .pgpass .my.cnf .s3cfg .boto .vault-token vault-token
  secrets .secrets credentials .aws .kube .ssh .gnupg .docker
  credentials.json service_account.json service-account.json *-sa.json client_secret*.json
  firebase-adminsdk*.json gha-creds-*.json auth.json secret.json secrets.json *.secret.json
  kubeconfig kubeconfig.yaml kubeconfig.yml database.yml credentials.y*ml secrets.y*ml`);

const PUBLIC_BUNDLES = new Set(words('cacerts.pem cacert.pem ca-bundle.pem ca-cert.pem'));
const TEMPLATE = /\.(example|sample|template)$/;

// One expression for a whole list: this runs on every path of every commit in a history.
const anyOf = (globs: string[]) =>
  new RegExp(globs.map((glob) => picomatch.makeRe(glob, { dot: true }).source).join('|'), 's');
const KEY = anyOf(KEYS);
const SECRET = anyOf(SECRETS);

function isSecretName(name: string): boolean {
  if (KEY.test(name)) return !PUBLIC_BUNDLES.has(name);
  return SECRET.test(name) && !TEMPLATE.test(name);
}

/** Whether sandboxes must not see this path: it, or a folder above it, is named like a secret. */
export function isShadowed(path: string): boolean {
  return path.toLowerCase().split('/').some(isSecretName);
}
