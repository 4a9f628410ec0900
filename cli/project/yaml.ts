import {
  constructFromEvents,
  EVENT_ID,
  FAILSAFE_SCHEMA,
  getScalarValue,
  mergeTag,
  nullCoreTag,
  parseEvents,
  YAMLException,
  type Event,
} from 'js-yaml';
import { explain, KIB, readText } from './files.ts';
import type { Findings, Place } from './findings.ts';

export type KeyPath = readonly (string | number)[];

/** Values whose scalars are all still text, and where each was written. */
export interface Source {
  value: unknown;
  at: (...path: KeyPath) => Place;
}

const LIMITS = { bytes: 1024 * KIB, aliases: 100, depth: 20 };

// Scalars stay as written until a schema says what they are, so that `VERSION: 1.10` does not become 1.1.
const schema = FAILSAFE_SCHEMA.withTags(nullCoreTag, mergeTag);

/** Throws a `YAMLException`. */
export function parseYaml(source: string): { value: unknown; events: Event[] } {
  const events = parseEvents(source, { maxDepth: LIMITS.depth });
  const documents = constructFromEvents(events, { source, schema, maxAliases: LIMITS.aliases });
  const [value, second] = documents.filter((document) => document !== null);
  if (second !== undefined) throw new YAMLException('the file holds more than one document');
  return { value, events };
}

/** The line of every key and list item, by its path as JSON. */
function linesOf(source: string, events: Event[]): Map<string, number> {
  const lines = new Map<string, number>();
  const open: { path: KeyPath; type: Event['type']; seen: number; key: string }[] = [];
  let line = 1;
  let counted = 0;

  for (const event of events) {
    if (event.type === EVENT_ID.POP) {
      open.pop();
      continue;
    }
    const offset = 'start' in event ? event.start : 'valueStart' in event ? event.valueStart : counted;
    for (; counted < offset; counted++) if (source[counted] === '\n') line++;

    const parent = open.at(-1);
    let path: KeyPath = [];
    if (parent?.type === EVENT_ID.SEQUENCE) path = [...parent.path, parent.seen++];
    if (parent?.type === EVENT_ID.MAPPING) {
      const isKey = parent.seen++ % 2 === 0;
      if (isKey && event.type === EVENT_ID.SCALAR) parent.key = getScalarValue(source, event);
      path = [...parent.path, parent.key];
    }
    if (!lines.has(JSON.stringify(path))) lines.set(JSON.stringify(path), line);
    if (event.type !== EVENT_ID.SCALAR && event.type !== EVENT_ID.ALIAS) {
      open.push({ path, type: event.type, seen: 0, key: '' });
    }
  }
  return lines;
}

function fixFor(reason: string, text: string): string {
  if (reason.includes('maxAliases')) return `use at most ${LIMITS.aliases} aliases`;
  if (reason.includes('maxDepth')) return `nest at most ${LIMITS.depth} levels`;
  if (reason.includes('duplicate')) return 'keep one of the two';
  if (reason.includes('one document')) return 'remove the "---" between them';
  if (/deficient indentation|stream within/.test(reason))
    return 'close the bracket or quote that is open here or above, or indent the lines inside it';
  if (/^\s*```/.test(text)) return 'remove the ``` lines around it';
  if (/(:|^ *)\u00a0/m.test(text)) return 'replace its no-break spaces (U+00A0) with plain ones';
  return 'indent with spaces, and put quotes around a value that holds ": " or starts with a sign such as * or @';
}

/** A missing file is an empty one. A file that cannot be parsed is a problem, and gives undefined. */
export function readYaml(path: string, file: string, findings: Findings): Source | undefined {
  const read = readText(path, LIMITS.bytes);
  if ('unreadable' in read && read.unreadable !== 'missing') {
    return findings.problem({ file }, ...explain(read.unreadable, '1 MiB'));
  }
  const text = 'text' in read ? read.text : '';
  try {
    const { value, events } = parseYaml(text);
    const lines = linesOf(text, events);
    // A key that is missing, or that came through an alias, is reported at the nearest key above it.
    const lineOf = (keys: KeyPath): number =>
      lines.get(JSON.stringify(keys)) ?? (keys.length > 0 ? lineOf(keys.slice(0, -1)) : 1);
    return { value: value ?? {}, at: (...keys) => ({ file, line: lineOf(keys) }) };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const line = error.mark && error.mark.line + 1;
    return findings.problem({ file, line }, `bad YAML: ${error.reason}.`, fixFor(error.reason, text));
  }
}
