import { once } from 'node:events';
import { createServer } from 'node:http';
import { LABELS } from '../../crds/names.ts';
import { inClusterKube, servedInformer } from '../kube/in-cluster.ts';
import { SECRETS } from '../kube/resources.ts';
import { log } from '../log.ts';
import { metricsPage } from '../metrics.ts';
import { GATEWAY_PORT } from '../routes.ts';
import { askOperator, Grants } from './grants.ts';
import { createGateway } from './server.ts';

/** Apart from the gateway's own, so that a network policy can keep sandboxes from it. */
const METRICS_PORT = 9090;

const operator = new URL(process.env.ROOST_OPERATOR_URL ?? '');
const secrets = servedInformer(inClusterKube(), SECRETS, { labelSelector: LABELS.provider });
let synced = false;
void secrets.start(new AbortController().signal).then(() => (synced = true));

const gateway = createGateway({
  operator,
  grants: new Grants(askOperator(operator)),
  secrets: () => secrets.all(),
  isReady: () => synced,
  allowHttp: process.env.ROOST_ALLOW_HTTP === 'true',
});
gateway.server.listen(GATEWAY_PORT, () => log.info({ port: GATEWAY_PORT }, 'serving'));

const renderMetrics = metricsPage();
createServer((request, response) => {
  if (request.url !== '/metrics') return void response.writeHead(404).end();
  void renderMetrics().then(({ contentType, body }) => response.setHeader('content-type', contentType).end(body));
}).listen(METRICS_PORT);

await once(process, 'SIGTERM');
log.info('draining');
await gateway.drain();
process.exit(0);
