import { pipeline } from 'node:stream/promises';
import type { Request, Response } from 'express';
import { z } from 'zod';
import { HttpError } from '../errors.ts';
import { OBJECT_ID, type Git } from '../git/git.ts';
import { packStream } from '../git/packs.ts';

export const objectId = z.string().regex(OBJECT_ID);

const ids = z.preprocess((value) => [value ?? []].flat(), z.array(objectId).max(200));
const packQuery = z.object({ want: ids, have: ids });

export async function sendPack(git: Git, request: Request, response: Response): Promise<void> {
  const { want, have } = packQuery.parse(request.query);
  const input = [...want, ...have, ''].join('\n');
  const found = await git.lines(['cat-file', '--batch-check=%(objectname) %(objecttype)'], { input });
  const types = new Map(found.map((line) => line.split(' ') as [string, string]));
  if (want.some((id) => types.get(id) === 'missing')) throw new HttpError(404, 'The store has no such object.');
  response.type('application/x-git-packfile');
  await pipeline(packStream(git, { wants: want, haves: have.filter((id) => types.get(id) === 'commit') }), response);
}
