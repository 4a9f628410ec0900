import { run } from '../../operator/process.ts';
import { step, succeeds, type Progress } from '../steps.ts';
import { inBuildContext, referenceOf, type ImageBuilder } from './image.ts';

const ENGINES = ['docker', 'podman'] as const;
export type Engine = (typeof ENGINES)[number];

/** A client can be installed with no engine behind it, so the engine has to answer. */
export function isRunning(engine: Engine): Promise<boolean> {
  return succeeds(run(engine, ['info'], { signal: AbortSignal.timeout(30_000) }));
}

export async function findEngine(): Promise<Engine | undefined> {
  for (const engine of ENGINES) if (await isRunning(engine)) return engine;
  return undefined;
}

export function engineBuilder(engine: Engine, progress: Progress): ImageBuilder {
  return {
    async build(image) {
      const reference = referenceOf(image);
      if (await succeeds(run(engine, ['image', 'inspect', reference]))) return;
      await step(progress, `Building the ${image.name} image`, () =>
        inBuildContext(image, (context) => run(engine, ['build', '--tag', reference, context])),
      );
    },

    async push(image, reference) {
      await run(engine, ['tag', referenceOf(image), reference]);
      await run(engine, ['push', reference]);
    },
  };
}
