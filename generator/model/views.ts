import { byName, type ResolvedShape, resolve, type ScopedShape } from '../../runtime/spec-entry.js';
import { rules } from '../diagnostics/catalogue.js';
import type { Wording } from '../diagnostics/diagnostic.js';
import { declaredHere, quote, suggestion } from '../diagnostics/wording.js';
import { type Entry, isEmpty, type YamlNode } from '../load/nodes.js';
import { readInt, readString } from '../load/readers.js';
import { Member, readDeclarations } from './declarations.js';
import { readAllow } from './effects.js';
import { checkGiven, checkMeta, checkSubject, factSubject, readExamples } from './examples/examples.js';
import { readExpect } from './examples/expect.js';
import { PROJECTION_EXAMPLE } from './language/examples.js';
import { PROJECTION, VIEW } from './language/members.js';
import type { Projection, View } from './model.js';
import { readIndexes } from './reads/columns.js';
import { readKey } from './reads/keys.js';
import { META } from './reads/paths.js';
import type { CapabilityScope } from './scope.js';
import { checkNotSensitive } from './sensitive.js';
import {
  fieldCause,
  fieldNames,
  fieldOf,
  fieldPlaces,
  INSTANT,
  isUnknown,
  orNull,
  spell,
  spellField,
  suits,
} from './shapes/inspect.js';
import { checkFreeValue } from './values.js';

const NO_READS = 'A projection has no reads. Put what it needs in the fact.';

function objectionToRow(root: ResolvedShape): Wording | undefined {
  if (isUnknown(root) || (root.kind === 'object' && !root.nullable)) return undefined;
  return {
    message: `a view's \`row\` must be a plain object, but is ${root.kind === 'union' ? 'a union' : quote(spell(root))}`,
    help: 'Each field becomes a column: `{ id: string, total: int }`.',
  };
}

function readKeyField({ findings }: CapabilityScope, node: YamlNode | undefined, row: ScopedShape): string | undefined {
  const name = readString(findings, node, "a view's `key`");
  const root = resolve(row.shape, row.named);
  if (!node || name === undefined || isUnknown(root)) return undefined;
  const field = fieldOf(row, name);
  if (!field) {
    const help = suggestion(name, fieldNames(root, row.named));
    return findings.once(
      fieldCause(root, name),
      rules.unknownName.at(node.at, { message: `the view's row has no field ${quote(name)}`, help }),
    );
  }
  const shape = resolve(field.shape, row.named);
  if (isUnknown(shape) || (suits(shape, 'key') && !shape.nullable && !field.optional)) return name;
  return findings.report(rules.unsuitableShape, node.at, {
    message: `a view's key must be a required string, enum or int, but is ${quote(spellField(field))}`,
    help: 'Change the field, or choose another.',
    related: declaredHere(fieldPlaces.get(field) ?? node.at),
  });
}

function readProjection(scope: CapabilityScope, entry: Entry, row: ScopedShape): Projection {
  const { findings } = scope;
  const member = new Member(scope, entry, 'projection', PROJECTION, { reads: NO_READS });
  const needs = member.needs();
  const key = readKey(
    {
      ...scope,
      roots: new Map([
        ['fact', needs.shape],
        ['meta', META],
      ]),
    },
    member.get('key'),
  ) ?? {
    kind: 'const',
    key: '',
  };
  const subject = factSubject(scope, needs);
  const none = (): undefined => undefined;
  const examples = readExamples(findings, member.get('examples'), PROJECTION_EXAMPLE, (block, at) => {
    const [expect, givenKey] = [block.entry('expect'), block.get('key')];
    if (block.whole || block.get('fact')) checkSubject(findings, block.entry('fact'), at, subject);
    checkGiven(findings, block.entry('row'), orNull(row));
    checkGiven(findings, block.entry('at'), INSTANT);
    checkGiven(findings, block.entry('now'), INSTANT);
    checkMeta(findings, block.entry('meta'));
    if (givenKey?.kind === 'scalar' && Number.isInteger(givenKey.value)) checkFreeValue(findings, givenKey);
    else readString(findings, givenKey, '`key`');
    if (expect) readExpect({ findings, kind: 'projection', output: row, record: none, payload: none }, expect);
  });
  return { ...member.head, needs: needs.shape, key, examples, allow: readAllow(findings, member.get('allow')) };
}

export function readView(scope: CapabilityScope, entry: Entry): View {
  const { findings } = scope;
  const member = new Member(scope, entry, 'view', VIEW);
  const { name, at } = member.head;
  const row = scope.shapes.read(member.get('row'), objectionToRow);
  checkNotSensitive(findings, row, at, `the view ${quote(name)}`);
  const key = readKeyField(scope, member.get('key'), row);
  const table = { kind: 'view', name, at, shape: row, key } as const;
  const indexes = readIndexes(findings, table, member.get('indexes'));
  const known = member.whole && key !== undefined;
  scope.views.set(name, {
    ...table,
    indexes: known ? indexes?.indexes : undefined,
    indexesAt: member.entry('indexes')?.at ?? at,
  });

  const on = member.get('on');
  if (on && isEmpty(on, 'map')) {
    const help = VIEW.on.required;
    findings.report(rules.wrongValue, on.at, { message: `nothing fills the view ${quote(name)}`, help });
  }
  const projections = readDeclarations(findings, member.entry('on'), 'fact');
  return {
    ...member.head,
    version: readInt(findings, member.get('version'), '`version`', 0) ?? 1,
    row,
    key: key ?? '',
    ...(indexes ?? { indexes: [] }),
    on: byName(projections.map((projection) => readProjection(scope, projection, row))),
  };
}
