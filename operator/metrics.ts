// The only file that imports prom-client.
import { collectDefaultMetrics, Counter, register } from 'prom-client';

export function counter<Label extends string>(name: string, help: string, labelNames: readonly Label[]) {
  return new Counter({ name: `roost_${name}_total`, help, labelNames });
}

/** Starts collecting the process's own metrics, and returns what renders them all. */
export function metricsPage(): () => Promise<{ contentType: string; body: string }> {
  collectDefaultMetrics();
  return async () => ({ contentType: register.contentType, body: await register.metrics() });
}
