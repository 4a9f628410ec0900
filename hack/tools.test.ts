import { mkdir, mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { cachedFolder, tool } from './tools.ts';

let scratch;
beforeEach(async () => {
  scratch = await mkdtemp(join(tmpdir(), 'roost-tools-'));
  vi.stubEnv('XDG_CACHE_HOME', scratch);
  vi.stubEnv('PATH', scratch);
  return async () => {
    vi.unstubAllEnvs();
    await rm(scratch, { recursive: true });
  };
});

test('callers at the same moment fill a folder once', async () => {
  const fill = vi.fn((folder) => mkdir(folder, { recursive: true }));
  const [first, second] = await Promise.all([cachedFolder('a', ['1'], fill), cachedFolder('a', ['1'], fill)]);
  expect(first).toBe(second);
  expect(fill).toHaveBeenCalledTimes(1);
  expect(await cachedFolder('a', ['2'], fill)).not.toBe(first);
});

test('a folder whose filling failed starts again empty', async () => {
  const failing = cachedFolder('a', [], async (folder) => {
    await mkdir(join(folder, 'half'), { recursive: true });
    throw new Error('cut');
  });
  await expect(failing).rejects.toThrow('cut');
  expect(await readdir(await cachedFolder('a', [], (folder) => mkdir(folder)))).toEqual(['.complete']);
});

test("without micromamba, the user's own program serves, and a missing one says what to install", async () => {
  await expect(tool('helm')).rejects.toMatchObject({
    message: expect.stringContaining('needs helm'),
    fix: expect.stringContaining('Install micromamba'),
  });
  await writeFile(join(scratch, 'helm'), '');
  expect(await tool('helm')).toBe(join(scratch, 'helm'));
});
