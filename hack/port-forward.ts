import { PassThrough } from 'node:stream';
import { kubectl, type Target } from './kubectl.ts';
import { TEST_NAMESPACE } from './test-server.ts';

/** Calls `work` with a loopback url (`http://127.0.0.1:PORT`) that leads to a test server for as long as it runs. */
export async function withTestServer<T>(target: Target, name: string, work: (url: string) => Promise<T>): Promise<T> {
  const stop = new AbortController();
  const output = new PassThrough({ encoding: 'utf8' });
  const args = ['port-forward', '-n', TEST_NAMESPACE, '--address=127.0.0.1', `service/${name}`, ':80'];
  try {
    const address = await new Promise<string>((resolve, reject) => {
      output.on('data', (text: string) => {
        const announced = /127\.0\.0\.1:\d+/.exec(text);
        if (announced) resolve(announced[0]);
      });
      kubectl(target, args, { output, signal: stop.signal }).catch(reject);
    });
    return await work(`http://${address}`);
  } finally {
    stop.abort();
  }
}
