import { realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { isFolder, isInside, namesIn } from './files.ts';
import type { Findings, Place } from './findings.ts';
import type { FleetFile, ProjectFile } from './settings.ts';
import { nearMiss } from './spelling.ts';
import { MAIN_QUEUE, type Queue } from './task-folders.ts';

/** A folder that a file names, as a path from the root. */
function folderOf(root: string, key: string, written: string, place: Place, findings: Findings): string | undefined {
  const path = resolve(root, written);
  const refuse = (why: string, fix: string) => findings.problem(place, `"${key}" names ${written}, which ${why}.`, fix);
  const exists = isFolder(path);
  const [top, real] = exists ? [realpathSync(root), realpathSync(path)] : [root, path];
  if (real === top || !isInside(top, real)) {
    return refuse('is not a folder inside the repository', "give a path from the repository's root");
  }
  if (exists) return relative(top, real);
  const meant = nearMiss(basename(path), namesIn(dirname(path)));
  const fix = meant
    ? `did you mean "${relative(root, join(dirname(path), meant))}"?`
    : 'correct the path, or make the folder';
  return refuse('is not a folder', fix);
}

/** The main queue, then those of subprojects, then those of forks. */
export function queuesOf(root: string, fleet: FleetFile, project: ProjectFile, findings: Findings): Queue[] {
  const subprojects = (project.values.subprojects ?? []).flatMap((written, index) => {
    const folder = folderOf(root, 'subprojects', written, project.at('subprojects', index), findings);
    return folder ? [join(folder, MAIN_QUEUE)] : [];
  });
  const queues = new Map<string, Queue>([MAIN_QUEUE, ...subprojects].map((path) => [path, { path }]));

  for (const [fork, { tasks }] of Object.entries(fleet.values.forks ?? {})) {
    const key = `forks.${fork}.tasks`;
    const place = fleet.at('forks', fork, 'tasks');
    const path = folderOf(root, key, tasks, place, findings);
    const owner = path && queues.get(path)?.fork;
    if (owner) {
      const fix = 'give each fork its own folder; for forks that share one queue, set "replicas" instead';
      findings.problem(place, `"${key}" names the queue of the fork "${owner}".`, fix);
    } else if (path) {
      queues.set(path, { path, fork });
    }
  }
  return [...queues.values()];
}
