import { UserError } from '../../operator/errors.ts';

const TAGGED = /^(?<repository>[^\s@]+):(?<tag>\w[\w.-]*(?:@sha256:[0-9a-f]{64})?)$/;

/** The chart's values for two full image references. */
export function imageValues(image: string, sandboxImage: string, pullPolicy: 'Never' | 'IfNotPresent') {
  const { repository, tag } = TAGGED.exec(image)?.groups ?? {};
  if (!repository || !tag) {
    throw new UserError(`The image "${image}" has no tag.`, {
      fix: 'Write it as NAME:TAG, such as registry.example.com/roost:0.1.0',
      exitCode: 2,
    });
  }
  return { image: { repository, tag, pullPolicy }, sandbox: { image: sandboxImage } };
}
