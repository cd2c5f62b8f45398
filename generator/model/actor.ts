import { type Field, resolve, type ScopedShape } from '../../runtime/spec-entry.js';
import { rules } from '../diagnostics/catalogue.js';
import { quote } from '../diagnostics/wording.js';
import type { Entry } from '../load/nodes.js';
import { fieldPlaces, isUnknown, UNKNOWN } from './shapes/inspect.js';
import type { ShapeTable } from './shapes/table.js';

const BUILT_IN_FIELDS: readonly Field[] = [
  { name: 'id', shape: { kind: 'string' } },
  { name: 'roles', shape: { kind: 'list', item: { kind: 'string' } } },
];

/** The whole actor, from the system's extra fields. */
export function actorShape(extra: ScopedShape | undefined): ScopedShape {
  if (extra && extra.shape.kind !== 'object') return extra;
  const fields = extra?.shape.kind === 'object' ? extra.shape.fields : [];
  return { shape: { kind: 'object', fields: [...BUILT_IN_FIELDS, ...fields] }, named: extra?.named ?? {} };
}

/** Joins the `actor:` blocks of the shapes files. Every field is optional, since SYSTEM has none of them. */
export function readActor(table: ShapeTable, blocks: readonly Entry[]): ScopedShape | undefined {
  const { findings } = table;
  const fields = new Map<string, Field>();
  for (const block of blocks) {
    const root = resolve(table.readPayload(block.value, '`actor`').shape, table.named);
    if (root.kind !== 'object') {
      const wording = { message: '`actor` must list fields', help: 'Write `actor: { tenantId: string }`.' };
      if (!isUnknown(root)) findings.add(rules.unsuitableShape.at(block.at, wording));
      return table.scope(UNKNOWN);
    }
    for (const field of root.fields) {
      const { name } = field;
      const at = fieldPlaces.get(field) ?? block.at;
      const earlier = fields.get(name);
      if (BUILT_IN_FIELDS.some((builtIn) => builtIn.name === name)) {
        const help = 'Remove it: `actor` lists only the extra fields.';
        findings.add(rules.unsuitableShape.at(at, { message: `every actor already has ${quote(name)}`, help }));
      } else if (earlier) {
        const first = fieldPlaces.get(earlier) ?? at;
        findings.add(rules.duplicateName.at(at, { kind: 'actor field', name, first, help: 'Remove one of the two.' }));
      } else {
        const optional = { ...field, optional: true };
        fieldPlaces.set(optional, at);
        fields.set(name, optional);
      }
    }
  }
  return fields.size > 0 ? table.scope({ kind: 'object', fields: [...fields.values()] }) : undefined;
}
