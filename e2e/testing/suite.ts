import { afterAll, beforeAll } from 'vitest';
import { createNamespace, deleteNamespace, operatorIsBack } from './cluster.ts';
import { TestFleet, type FleetOptions } from './fleet.ts';

/** Gives a test file a namespace of its own, and Fleets in it that go when their test ends. */
export function useNamespace(prefix: string) {
  const suite = {
    namespace: '',
    /** `test` is the test's context, since tests may run side by side. */
    async fleet(test, name: string, options: FleetOptions = {}) {
      const fleet = await TestFleet.create(suite.namespace, { name, ...options });
      test.onTestFinished(() => fleet.remove());
      return fleet;
    },
  };
  beforeAll(async () => {
    await operatorIsBack();
    suite.namespace = await createNamespace(prefix);
  });
  afterAll(() => deleteNamespace(suite.namespace));
  return suite;
}
