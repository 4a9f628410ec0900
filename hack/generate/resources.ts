import type { CelRule } from '../../crds/common.ts';
import { KINDS, type KindDefinition } from '../../crds/kinds.ts';
import { API_VERSION, GROUP } from '../../crds/names.ts';
import { openApiSchema, type Schema } from './crds.ts';
import { markdownTable } from './markdown.ts';

interface Field {
  path: string;
  schema: Schema;
  required: boolean;
}

const code = (value: unknown) => `\`${typeof value === 'string' ? value : JSON.stringify(value)}\``;

/** A schema and all below it. `[]` stands for each item of a list, and `.*` for each value of a map. */
function fieldsOf(schema: Schema, path: string, required = false): Field[] {
  const { properties = {}, items, additionalProperties } = schema;
  const needed = (schema.required ?? []) as string[];
  return [
    { path, schema, required },
    ...Object.entries(properties).flatMap(([name, child]) => fieldsOf(child, `${path}.${name}`, needed.includes(name))),
    ...(items ? fieldsOf(items, `${path}[]`) : []),
    ...(additionalProperties ? fieldsOf(additionalProperties, `${path}.*`) : []),
  ];
}

function typeOf(schema: Schema): string {
  if (schema['x-kubernetes-int-or-string']) return 'quantity';
  if (schema.items) return `list of ${typeOf(schema.items)}`;
  if (schema.additionalProperties) return `map of ${typeOf(schema.additionalProperties)}`;
  return String(schema.format === 'date-time' ? 'time' : schema.type);
}

function range(least: unknown, most: unknown, unit: string): string[] {
  const [from, to] = [least, most].map((bound) => (bound as number | undefined)?.toLocaleString('en'));
  if (from === undefined && to === undefined) return [];
  return [(from && to ? `${from} to ${to}` : to ? `at most ${to}` : `at least ${from}`) + unit];
}

function limitsOf(schema: Schema): string[] {
  const element = schema.items ?? schema.additionalProperties;
  return [
    ...(Array.isArray(schema.enum) ? [schema.enum.map(code).join(', ')] : []),
    ...range(schema.minimum, schema.maximum, ''),
    ...range(schema.minLength, schema.maxLength, ' characters'),
    ...range(schema.minItems, schema.maxItems, ' items'),
    ...range(undefined, schema.maxProperties, ' keys'),
    ...(schema.pattern ? [`matching ${code(schema.pattern)}`] : []),
    ...(element ? limitsOf(element).map((limit) => `each ${limit}`) : []),
  ];
}

function fieldTable(fields: Field[]): string {
  // The row of a list or a map says what it holds.
  const named = fields.slice(1).filter(({ path }) => !/(\[\]|\*)$/.test(path));
  const rows = named.map(({ path, schema, required }) => [
    code(path),
    typeOf(schema) + (required ? ', required' : ''),
    schema.default === undefined ? '' : code(schema.default),
    limitsOf(schema).join('; '),
    (schema.description as string | undefined) ?? '',
  ]);
  return markdownTable(['Field', 'Type', 'Default', 'Limits', 'Meaning'], rows);
}

function section({ kind, plural, description, spec, status, rules, columns, selectable, scalable }: KindDefinition) {
  const specFields = fieldsOf(openApiSchema(spec), 'spec');
  const ruleRows = [{ path: kind, schema: { 'x-kubernetes-validations': rules } }, ...specFields].flatMap(
    ({ path, schema }) =>
      ((schema['x-kubernetes-validations'] ?? []) as CelRule[]).map(({ rule, message }) => [
        code(path),
        message,
        code(rule),
      ]),
  );
  const shown = columns.map(({ name, priority }) => (priority ? `${name} (\`-o wide\`)` : name));
  return [
    `## ${kind}`,
    description,
    [
      `- \`kubectl get ${plural}.${GROUP}\` shows ${shown.join(', ')}.`,
      ...(selectable.length > 0
        ? [`- \`--field-selector\` takes ${selectable.map((path) => code(path.slice(1))).join(', ')}.`]
        : []),
      ...(scalable ? ['- `kubectl scale` sets `spec.replicas`.'] : []),
    ].join('\n'),
    `### ${kind} spec`,
    fieldTable(specFields),
    `### ${kind} rules`,
    markdownTable(['On', 'Message when refused', 'CEL'], ruleRows),
    `### ${kind} status`,
    fieldTable(fieldsOf(openApiSchema(status), 'status')),
  ];
}

export function resourcesPage(): string {
  const links = KINDS.map(({ kind }) => `[${kind}](#${kind.toLowerCase()})`).join(', ');
  const page = [
    '<!-- Generated from crds/ by `make generate`. -->',
    '# Resources',
    `${links}. All are namespaced, in \`${API_VERSION}\`, and \`kubectl get roost\` lists them together. ` +
      'The API server fills in the defaults, and refuses an object that breaks a limit or a rule.',
    ...KINDS.flatMap(section),
  ];
  return `${page.join('\n\n')}\n`;
}
