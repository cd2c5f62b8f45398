import { byName, resolve, type ScopedShape } from '../../runtime/spec-entry.js';
import { rules } from '../diagnostics/catalogue.js';
import { quote, suggestion } from '../diagnostics/wording.js';
import { type Entry, isNull, type YamlNode } from '../load/nodes.js';
import { readInt, readString } from '../load/readers.js';
import type { Context } from './context.js';
import { readDeclarations } from './declarations.js';
import { checkGiven, checkSubject, readExamples } from './examples/examples.js';
import { readExpect } from './examples/expect.js';
import { INSTANT } from './examples/messages.js';
import { Member } from './member.js';
import type { Projection, View } from './model.js';
import { readIndexes } from './reads/columns.js';
import { isKeyShape, readKey } from './reads/keys.js';
import { checkNotSensitive } from './sensitive.js';
import { fieldCause, fieldOf, fieldPlaces, fieldsOf, isUnknown, spell, spellField, UNKNOWN } from './shapes/inspect.js';
import { checkFreeValue } from './values.js';

const KEYS = ['row', 'key', 'indexes', 'version', 'on'] as const;
const PROJECTION_KEYS = ['needs', 'key', 'examples'] as const;
const NO_READS = 'A projection has no reads. Put what it needs in the fact.';

function readRow({ findings, shapes }: Context, node: YamlNode | undefined): ScopedShape {
  if (!node) return shapes.scope(UNKNOWN);
  const row = shapes.read(node);
  const root = resolve(row.shape, row.named);
  if (isUnknown(root) || (root.kind === 'object' && !root.nullable)) return row;
  const message = `a view's \`row\` must be a plain object, but is ${root.kind === 'union' ? 'a union' : quote(spell(root))}`;
  findings.add(
    rules.unsuitableShape.at(node.at, { message, help: 'Each field becomes a column: `{ id: string, total: int }`.' }),
  );
  return shapes.scope(UNKNOWN);
}

function readKeyField({ findings }: Context, node: YamlNode | undefined, row: ScopedShape): string | undefined {
  const name = readString(findings, node, "a view's `key`");
  const root = resolve(row.shape, row.named);
  if (!node || name === undefined || isUnknown(root)) return undefined;
  const field = fieldOf(row, name);
  if (!field) {
    const help = suggestion(
      name,
      fieldsOf(root, row.named).map((each) => each.name),
    );
    return findings.once(
      fieldCause(root, name),
      rules.unknownName.at(node.at, { message: `the view's row has no field ${quote(name)}`, help }),
    );
  }
  const shape = resolve(field.shape, row.named);
  if (isUnknown(shape) || (isKeyShape(shape) && !shape.nullable && !field.optional)) return name;
  return findings.add(
    rules.unsuitableShape.at(node.at, {
      message: `a view's key must be a required string, enum or int, but is ${quote(spellField(field))}`,
      help: 'Change the field, or choose another.',
      related: [{ at: fieldPlaces.get(field) ?? node.at, label: 'declared here' }],
    }),
  );
}

function readProjection(context: Context, entry: Entry, row: ScopedShape): Projection {
  const { findings } = context;
  const member = new Member(context, entry, 'projection', PROJECTION_KEYS, { reads: NO_READS });
  const needs = member.needs();
  const keyNode = member.require('key', 'Say which row the fact changes, as in `key: fact.loanId`.');
  const key = readKey({ context, roots: new Map([['fact', needs.shape]]) }, keyNode) ?? { kind: 'const', key: '' };
  const none = (): undefined => undefined;
  const examples = readExamples(findings, member.get('examples'), ['row', 'fact', 'at', 'now', 'key'], (block, at) => {
    const [expect, givenKey] = [block.entry('expect'), block.get('key')];
    if (block.whole || block.get('fact')) checkSubject(context, block.entry('fact'), at, needs);
    checkGiven(findings, block.entry('row'), row, true);
    checkGiven(findings, block.entry('at'), INSTANT);
    checkGiven(findings, block.entry('now'), INSTANT);
    if (givenKey?.kind === 'scalar' && Number.isInteger(givenKey.value)) checkFreeValue(findings, givenKey);
    else readString(findings, givenKey, '`key`');
    if (expect) readExpect({ findings, kind: 'projection', output: row, record: none, payload: none }, expect);
  });
  return { ...member.head, needs: needs.shape, key, examples };
}

export function readView(context: Context, entry: Entry): View {
  const { findings } = context;
  const member = new Member(context, entry, 'view', KEYS);
  const { name, at } = member.head;
  const row = readRow(context, member.require('row', 'Declare its fields, as in `row: { id: string, total: int }`.'));
  checkNotSensitive(findings, row, at, `the view ${quote(name)}`);
  const key = readKeyField(
    context,
    member.require('key', 'Name the field that identifies a row, as in `key: id`.'),
    row,
  );
  const table = { kind: 'view', name, at, shape: row, key } as const;
  const indexes = readIndexes(findings, table, member.get('indexes'));
  const known = member.whole && key !== undefined;
  context.views.set(name, {
    ...table,
    indexes: known ? indexes : undefined,
    indexesAt: member.entry('indexes')?.at ?? at,
  });

  const help = 'List the facts that fill it: `on: { CopyLent: { needs: { loanId: string }, key: fact.loanId } }`.';
  const on = member.require('on', help);
  if (on && (isNull(on) || (on.kind === 'map' && on.entries.length === 0))) {
    findings.add(rules.wrongValue.at(on.at, { message: `nothing fills the view ${quote(name)}`, help }));
  }
  const projections = readDeclarations(findings, member.entry('on'), 'fact');
  return {
    ...member.head,
    version: readInt(findings, member.get('version'), '`version`', 0) ?? 1,
    row,
    key: key ?? '',
    indexes: indexes ?? [],
    on: byName(projections.map((projection) => readProjection(context, projection, row))),
  };
}
