import { childName, idOf } from '../../crds/names.ts';
import { taskSpec } from '../../crds/task.ts';
import { UserError } from '../../operator/errors.ts';
import { TASKS } from '../../operator/kube/resources.ts';
import { ifStatus } from '../../operator/kube/transport.ts';
import { someOf } from '../../operator/text.ts';
import { applyManifest } from '../cluster/apply.ts';
import { findFleet, listTasks, requireFleet, type Site } from '../cluster/fleet.ts';
import { requireAccounts, requireOwnStore } from '../fleet/checks.ts';
import { manifestOf } from '../project/manifests.ts';
import { nameTask, type NewTask } from '../project/new-task.ts';
import { readProject } from '../project/project.ts';
import { findById, type TaskFolder } from '../project/task-folders.ts';

/** Applies a new folder's Task. Returns why it has to wait for `fleet up`, if it does. */
export async function queueFolder(site: Site, root: string, { id }: TaskFolder): Promise<string | undefined> {
  const fleet = await findFleet(site);
  if (!fleet) return 'The Fleet is not up.';
  const project = await readProject(root, { fleet: site.options.fleet });
  const task = project.manifests.find((one) => one.kind === 'Task' && one.spec.id === id);
  if (task?.kind !== 'Task') return 'No fork takes tasks from its queue.';
  // A base that this repository has settles whose Fleet it is, with no need of the operator.
  if (fleet.status.base && !(await site.git?.resolve(fleet.status.base.commit))) {
    await requireOwnStore(site, fleet, project.fleet.spec.repository?.url);
  }
  if (task.spec.dependsOn?.length) {
    const applied = new Set((await listTasks(site)).map(idOf));
    const missing = task.spec.dependsOn.filter((dependency) => !applied.has(dependency));
    if (missing.length > 0) return `It comes after ${someOf(missing)}, which the Fleet does not have yet.`;
  }
  await requireAccounts(site, [task]);
  await applyManifest(site, task);
  return undefined;
}

/** For someone with no checkout: a Task with no folder. Returns its id. */
export async function queueAlone(
  site: Site,
  { title: given, body, after = [], priority, agent }: NewTask,
): Promise<string> {
  await requireFleet(site);
  const { id, title } = nameTask(given);
  const others = after.length > 0 ? (await listTasks(site)).map((task) => ({ id: idOf(task) })) : [];
  const dependsOn = after.length > 0 ? after.map((text) => findById(others, text).id) : undefined;
  const prompt = `# ${title}\n${body ? `\n${body}` : ''}`;
  const spec = { fleet: site.name, id, title, prompt, dependsOn, priority, agent: agent && [...agent] };
  const [issue] = taskSpec.safeParse(spec).error?.issues ?? [];
  if (issue) throw new UserError(`${String(issue.path[0])}: ${issue.message}`, { exitCode: 2 });

  const task = manifestOf('Task', childName(site.name, id), spec, { fleet: site.name, namespace: site.namespace });
  await requireAccounts(site, [task]);
  const metadata = { name: task.metadata.name, namespace: site.namespace };
  if (await site.kube.create(TASKS, { metadata, spec }).catch(ifStatus(409))) return id;
  throw new UserError(`The task ${id} exists.`, { fix: 'give it another title', exitCode: 2 });
}
