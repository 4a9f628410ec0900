import { createLogUpdate } from 'log-update';
import stringWidth from 'string-width';
import { oneLine } from '../../operator/text.ts';
import type { Site, Snapshot } from '../cluster/fleet.ts';
import { print, printJson } from '../output.ts';
import { board, headline, type Row } from './board.ts';
import { changesBetween, type Change } from './changes.ts';
import { layout } from './layout.ts';

export interface Display {
  show: (snapshot: Snapshot) => void;
  /** Takes the live board off the screen. */
  close: () => void;
}

const REDRAW_MS = 100;
const DIGEST_ROWS = 30;

export const canRedraw = () => process.stdout.isTTY && process.env.TERM !== 'dumb';

function liveBoard(site: Site): Display {
  const draw = createLogUpdate(process.stdout);
  let drawnAt = 0;
  return {
    show: (snapshot) => {
      if (Date.now() - drawnAt < REDRAW_MS) return;
      drawnAt = Date.now();
      // The cursor rests on the last row.
      const screen = { columns: process.stdout.columns || 80, rows: (process.stdout.rows || 24) - 1 };
      draw(layout(headline(snapshot), board(snapshot, site, drawnAt), screen).join('\n'));
    },
    close: () => {
      draw.clear();
      draw.done();
    },
  };
}

function printChange({ kind, id, state, message }: Change): void {
  const time = new Date().toTimeString().slice(0, 8);
  print(oneLine(`${time} ${kind.toLowerCase()} ${id}: ${state}${message && `. ${message}`}`, 1000));
}

/** The live board on a terminal; otherwise a line for each change. */
export function displayFor(site: Site, output?: 'json'): Display {
  if (canRedraw() && !output) return liveBoard(site);
  let before: Snapshot | undefined;
  return {
    show: (snapshot) => {
      if (!before && !output) print(headline(snapshot));
      for (const change of changesBetween(before, snapshot)) {
        if (output) printJson(change, 0);
        else printChange(change);
      }
      before = snapshot;
    },
    close: () => {},
  };
}

export function printDigest(snapshot: Snapshot, sections: Row[][]): void {
  const width = process.stdout.isTTY ? process.stdout.columns : Infinity;
  for (const line of layout(headline(snapshot), sections, { columns: Infinity, rows: DIGEST_ROWS })) {
    // A command that the terminal folded would be hard to copy.
    print(stringWidth(line) > width ? line.replace(/ {2}(\S*→ [^→]*)$/, '\n  $1') : line);
  }
}
