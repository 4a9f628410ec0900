import { someOf } from '../../operator/text.ts';
import type { Findings, Place } from './findings.ts';

export interface Dependant {
  id: string;
  dependsOn: readonly string[];
  /** Where its dependencies are written. */
  place: Place;
}

/** Reports each cycle at the task that closes it. It keeps its own stack, since a chain may be thousands long. */
export function reportCycles(tasks: readonly Dependant[], findings: Findings): void {
  const unvisited = new Map(tasks.map((task) => [task.id, task]));
  const trail: { task: Dependant; next: number }[] = [];
  const depths = new Map<string, number>();
  const enter = (task: Dependant) => {
    unvisited.delete(task.id);
    depths.set(task.id, trail.length);
    trail.push({ task, next: 0 });
  };

  for (const start of unvisited.values()) {
    enter(start);
    for (let step = trail.at(-1); step; step = trail.at(-1)) {
      const { task } = step;
      const id = task.dependsOn[step.next++];
      if (id === undefined) {
        depths.delete(task.id);
        trail.pop();
        continue;
      }
      const depth = depths.get(id);
      const dependency = unvisited.get(id);
      if (dependency) enter(dependency);
      if (depth === undefined) continue;
      const ring = trail.slice(depth).map((member) => member.task.id);
      const message = id === task.id ? 'the task waits for itself' : `${someOf(ring, 6)} wait for each other`;
      findings.problem(task.place, `"after" makes a cycle: ${message}.`, `remove "${id}" here`);
    }
  }
}
