// The `*.shapes.yaml` files, which give every capability their named shapes, the actor's extra fields and `tenancy`.
import { type Field, resolve, type ScopedShape } from '../../runtime/spec-entry.js';
import { rules } from '../diagnostics/catalogue.js';
import type { SourceFile } from '../diagnostics/diagnostic.js';
import type { Findings } from '../diagnostics/findings.js';
import { quote } from '../diagnostics/wording.js';
import { loadYaml } from '../load/load.js';
import { type Entry, readsAs } from '../load/nodes.js';
import { Block } from './block.js';
import { readDeclarations } from './declarations.js';
import { SHAPES_FILE } from './language/files.js';
import { wordsOf } from './names.js';
import { fieldPlaces, isUnknown, UNKNOWN } from './shapes/inspect.js';
import { NOTHING_SHARED, ShapeTable, type SharedShapes } from './shapes/table.js';
import { readTenancy } from './tenancy.js';

const MISPLACED = {
  capability: 'A capability goes in a file whose name does not end in `.shapes.yaml`.',
  scope: 'Each capability gives its `scope` in its own file.',
};

const SUFFIX = /\.shapes\.ya?ml$/i;

/** Also true of one that lacks the suffix, so that its shapes are not reported as unknown wherever they are used. */
export function isShapesFile({ path, text }: SourceFile): boolean {
  if (SUFFIX.test(path)) return true;
  if (/^[ '"\uFEFF]{0,8}capability\b/m.test(text)) return false;
  const keys = text.match(/^\w+(?=:)/gm) ?? [];
  return keys.some((key) => key !== 'fixtures') && keys.every((key) => Object.hasOwn(SHAPES_FILE, key));
}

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
function readActor(table: ShapeTable, blocks: readonly Entry[]): ScopedShape | undefined {
  const { findings } = table;
  const fields = new Map<string, Field>();
  for (const block of blocks) {
    const root = resolve(table.readPayload(block.value, '`actor`').shape, table.named);
    if (root.kind !== 'object') {
      const wording = { message: '`actor` must list fields', help: 'Write `actor: { tenantId: string }`.' };
      if (!isUnknown(root)) findings.report(rules.unsuitableShape, block.at, wording);
      return table.scope(UNKNOWN);
    }
    for (const field of root.fields) {
      const { name } = field;
      const at = fieldPlaces.get(field) ?? block.at;
      const earlier = fields.get(name);
      if (BUILT_IN_FIELDS.some((builtIn) => builtIn.name === name)) {
        const help = 'Remove it: `actor` lists only the extra fields.';
        findings.report(rules.unsuitableShape, at, { message: `every actor already has ${quote(name)}`, help });
      } else if (earlier) {
        const first = fieldPlaces.get(earlier) ?? at;
        findings.report(rules.duplicateName, at, { kind: 'actor field', name, first, help: 'Remove one of the two.' });
      } else {
        const optional = { ...field, optional: true };
        fieldPlaces.set(optional, at);
        fields.set(name, optional);
      }
    }
  }
  return fields.size > 0 ? table.scope({ kind: 'object', fields: [...fields.values()] }) : undefined;
}

function readShapesFiles(findings: Findings, files: readonly SourceFile[]): SharedShapes {
  const declarations: (readonly Entry[])[] = [];
  const actors: Entry[] = [];
  const tenancies: Entry[] = [];
  const unread = new Set<string>();
  for (const file of files) {
    const root = loadYaml(findings, file);
    const at = { file, start: 0, end: 0 };
    if (!SUFFIX.test(file.path)) {
      const help = `If it only shares shapes, rename it to ${quote(file.path.replace(/ya?ml$/i, 'shapes.yaml'))}.`;
      findings.report(rules.missingKey, at, { key: 'capability', owner: 'this file', help });
    }
    const block = new Block(findings, root, { owner: 'a shapes file', at, keys: SHAPES_FILE, misplaced: MISPLACED });
    const [shapes, actor, tenancy] = [block.entry('shapes'), block.entry('actor'), block.entry('tenancy')];
    declarations.push(readDeclarations(findings, shapes, 'shape', unread));
    if (actor) actors.push(actor);
    if (tenancy) tenancies.push(tenancy);
    const whole = root && block.whole && readsAs(shapes?.value, 'map');
    if (!whole) for (const word of wordsOf(file.text)) unread.add(word);
  }
  const table = new ShapeTable(findings, { ...NOTHING_SHARED, unread });
  table.declare(declarations.flat());
  const actor = readActor(table, actors) ?? (unread.has('actor') ? table.scope(UNKNOWN) : undefined);
  const tenancy = readTenancy(findings, tenancies, actor) ?? (unread.has('tenancy') ? {} : undefined);
  return { named: table.named, places: table.places, unread, tenancy, ...(actor && { actor }) };
}

export function readSharedShapes(findings: Findings, files: readonly SourceFile[]): SharedShapes {
  return (
    findings.within(() => readShapesFiles(findings, files)) ?? {
      ...NOTHING_SHARED,
      unread: new Set(files.flatMap(({ text }) => wordsOf(text))),
      actor: { shape: UNKNOWN, named: {} },
      tenancy: files.some(({ text }) => text.includes('tenancy')) ? {} : undefined,
    }
  );
}
