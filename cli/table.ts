import stringWidth from 'string-width';
import { oneLine } from '../operator/text.ts';
import { paint, type Style } from './output.ts';

export type Cell = string | number | undefined | { text: string; style: Style };

const CELL_LIMIT = 1000;

function measure(cell: Cell): { shown: string; width: number } {
  const text = oneLine(typeof cell === 'object' ? cell.text : String(cell ?? ''), CELL_LIMIT);
  return { shown: typeof cell === 'object' ? paint(cell.style, text) : text, width: stringWidth(text) };
}

/** Columns aligned by their width on a terminal. Each cell becomes one line of plain text. */
export function table(rows: readonly (readonly Cell[])[], headings?: readonly string[]): string {
  const head = headings ? [headings.map((text): Cell => ({ text, style: 'dim' }))] : [];
  const cells = [...head, ...rows].map((row) => row.map(measure));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, { width }] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, width);
  }
  const line = (row: ReturnType<typeof measure>[]) =>
    row.map(({ shown, width }, column) => shown + ' '.repeat((widths[column] ?? 0) - width)).join('  ');
  return cells.map((row) => line(row).trimEnd()).join('\n');
}
