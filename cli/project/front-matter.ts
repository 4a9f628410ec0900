export interface Field {
  value: string;
  /** Counted from 1. */
  line: number;
}

export interface TaskText {
  fields: Map<string, Field>;
  title: string | undefined;
}

// Blank lines and at most one comment may come first; coop's own files start with a comment.
const OPENING = /^\s*(?:<!--(?:(?!-->)[^])*-->\s*)?---[^\S\n]*\n/;

function unquote(value: string): string {
  if (/^'.*'$/s.test(value)) return value.slice(1, -1).replaceAll("''", "'");
  if (!/^".*"$/s.test(value)) return value;
  try {
    return JSON.parse(value) as string;
  } catch {
    return value.slice(1, -1);
  }
}

function firstHeading(lines: string[]): string | undefined {
  let fenced = false;
  for (const line of lines) {
    if (/^\s*(```|~~~)/.test(line)) fenced = !fenced;
    else if (!fenced && line.startsWith('# ')) return line.slice(2).trim();
  }
  return undefined;
}

/** coop's front matter, which is not YAML: it writes titles unquoted, even those that hold ": ". */
export function parseTaskText(text: string): TaskText {
  const lines = text.split('\n');
  const opening = OPENING.exec(text)?.[0];
  const start = opening ? opening.split('\n').length - 1 : Infinity;
  const end = lines.findIndex((line, index) => index >= start && line.trim() === '---');
  const fields = new Map<string, Field>();

  let last: Field | undefined;
  for (let index = start; index < end; index++) {
    const line = lines[index]?.trim() ?? '';
    const colon = line.indexOf(':');
    if (line.startsWith('- ') && last) {
      // coop skips the items of a YAML list, but to drop a dependency in silence would run a task too early.
      last.value += `${last.value && ', '}${line.slice(2)}`;
    } else if (colon >= 0 && !line.startsWith('#')) {
      const field = { value: unquote(line.slice(colon + 1).trim()), line: index + 1 };
      fields.set(line.slice(0, colon).trim(), field);
      last = field.value ? undefined : field;
    }
  }
  return { fields, title: fields.get('title')?.value || firstHeading(lines.slice(end + 1)) };
}
