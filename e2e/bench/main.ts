import { writeFile } from 'node:fs/promises';
import { cpus } from 'node:os';
import { createNamespace, deleteNamespace } from '../testing/cluster.ts';
import { jobLatency, jobRate } from './jobs.ts';
import { LARGE, MEDIUM, TINY } from './repositories.ts';
import { taskLatency, taskRate } from './tasks.ts';

interface Result {
  row: string;
  repository: string;
  unit: string;
  roost: number;
  baseline?: number;
  /** How many times better than the baseline. */
  ratio?: number;
  /** The least ratio or, with no baseline, the most that `roost` may be. */
  target: number;
  met: boolean;
}

const ROWS = ['start', 'land', 'drain'];
const LATENCY_TARGETS = [
  { size: TINY, start: 20, land: 25 },
  { size: MEDIUM, start: 20, land: 25 },
  { size: LARGE, start: 5, land: 8 },
];
const DRAIN_TARGETS = [
  { size: TINY, drain: 10 },
  { size: MEDIUM, drain: 7 },
];
const DRAIN = { tasks: 500, forks: 8, writes: 6 };

const chosen = process.env.ONLY ? process.env.ONLY.split(',') : ROWS;
if (!chosen.every((row) => ROWS.includes(row))) {
  console.error(`ONLY takes some of ${ROWS.join(', ')}.`);
  process.exit(2);
}

const results: Result[] = [];
const compared = (figures: Omit<Result, 'met'> & { ratio: number }) =>
  results.push({ ...figures, met: figures.ratio >= figures.target });

async function measureLatency(namespace: string, signal: AbortSignal): Promise<void> {
  const rows = (['start', 'land'] as const).filter((row) => chosen.includes(row));
  if (rows.length === 0) return;
  console.error('Timing Jobs, one at a time ...');
  const job = await jobLatency(namespace, signal);
  for (const { size, ...targets } of LATENCY_TARGETS) {
    console.error(`Timing Tasks, one at a time (${size.name}) ...`);
    const task = await taskLatency(namespace, size);
    for (const row of rows) {
      const [roost, baseline] = [task[row], job[row]];
      compared({
        row,
        repository: size.name,
        unit: 'ms',
        roost,
        baseline,
        ratio: baseline / roost,
        target: targets[row],
      });
    }
  }
}

async function measureDrain(namespace: string, signal: AbortSignal): Promise<void> {
  if (!chosen.includes('drain')) return;
  console.error(`Timing Jobs, ${DRAIN.forks} at a time ...`);
  const baseline = await jobRate(namespace, DRAIN.forks, signal);
  for (const { size, drain: target } of DRAIN_TARGETS) {
    console.error(`Timing ${DRAIN.tasks} Tasks on ${DRAIN.forks} forks (${size.name}) ...`);
    const { rate, writes } = await taskRate(namespace, size, DRAIN.tasks, DRAIN.forks);
    const about = { row: 'drain', repository: size.name };
    compared({ ...about, unit: 'tasks/s', roost: rate, baseline, ratio: rate / baseline, target });
    results.push({ ...about, unit: 'writes/task', roost: writes, target: DRAIN.writes, met: writes <= DRAIN.writes });
  }
}

const namespace = await createNamespace('bench');
const watching = new AbortController();
try {
  await measureLatency(namespace, watching.signal);
  await measureDrain(namespace, watching.signal);
} finally {
  watching.abort();
  await deleteNamespace(namespace);
}

results.sort((a, b) => ROWS.indexOf(a.row) - ROWS.indexOf(b.row));
const machine = `${cpus().length} cores (${cpus()[0]?.model})`;
const rounded = (value: number | undefined) => value?.toFixed(value < 10 ? 2 : 1) ?? '';
const table = results.map(({ row, repository, unit, roost, baseline, ratio, target, met }) => [
  row,
  repository,
  `${rounded(roost)} ${unit}`,
  baseline ? `${rounded(baseline)} ${unit}` : '',
  ratio ? `${rounded(ratio)}x` : '',
  ratio ? `${target}x` : `at most ${target}`,
  met ? 'met' : 'MISSED',
]);
console.log(`On ${machine}:`);
for (const cells of [['ROW', 'REPOSITORY', 'ROOST', 'JOBS', 'RATIO', 'TARGET', ''], ...table]) {
  console.log(cells.map((cell, column) => cell.padEnd([7, 14, 19, 16, 9, 11][column] ?? 0)).join(''));
}
if (process.env.BENCH_JSON)
  await writeFile(process.env.BENCH_JSON, `${JSON.stringify({ machine, results }, null, 2)}\n`);
