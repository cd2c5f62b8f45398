import { functionsOf, guardsOf, pathsOf, type ScopedShape } from '../../../runtime/spec-entry.js';
import { rules } from '../../diagnostics/catalogue.js';
import type { Span } from '../../diagnostics/diagnostic.js';
import { quote } from '../../diagnostics/wording.js';
import { type Entry, type Named, readsAs } from '../../load/nodes.js';
import { readBoolean, readName } from '../../load/readers.js';
import { Block } from '../block.js';
import { readDeclarations } from '../declarations.js';
import { namesOf } from '../language/key.js';
import { PAGE, READ, SQL } from '../language/reads.js';
import type { Read } from '../model.js';
import type { CapabilityScope, Claim, Subject, Table } from '../scope.js';
import { INSTANT, UNKNOWN } from '../shapes/inspect.js';
import { readSql } from '../sql/read.js';
import { readBy } from './by.js';
import { readGuards, refuseGuards } from './guards.js';
import { readKey } from './keys.js';
import { readPage } from './pages.js';
import { stateShape, typeOfPath, withKey } from './path-type.js';
import { comesFromActor, META, type PathScope } from './paths.js';

export type Reader = 'command' | 'reaction' | 'query' | 'task';

type ReadBlock = Block<keyof typeof READ>;

/** A read with what examples and later reads need to know of it. */
export interface StateEntry {
  readonly at: Span;
  /** Absent when it has a mistake. */
  readonly read?: Read | undefined;
  readonly shape: ScopedShape;
  /** Set when the read declares a `shape`. */
  readonly claim?: Claim | undefined;
  /** Whether a page or a row gives `checked` a value, or may have been meant to. */
  readonly isMarked?: boolean | undefined;
}

export interface Reads {
  readonly list: readonly Read[];
  /** Absent when `reads` itself could not be read. */
  readonly state: ReadonlyMap<string, StateEntry> | undefined;
  /** For paths that come after all of the reads. */
  readonly paths: PathScope;
}

interface Outcome extends Pick<StateEntry, 'read' | 'claim' | 'isMarked'> {
  readonly item?: ScopedShape | undefined;
}

function readRecord(scope: PathScope, reader: Reader, name: string, block: ReadBlock, source: Named): Outcome {
  const { findings, shapes, links } = scope;
  const table = scope.collections.get(source.name);
  const declared = block.entry('shape');
  const claim = declared && { ...source, shape: shapes.read(declared.value), shapeAt: declared.at };
  if (claim) links.shapes.push(claim);
  else if (!table && block.whole) links.strays.push({ ...source, use: 'read' });
  const [by, mark] = [block.entry('by'), block.entry('checked')];
  const checked = readBoolean(findings, mark?.value, '`checked`') ?? true;
  const item = claim?.shape ?? table?.shape;
  const isGuardable = reader !== 'task' && (checked || by);
  if (reader === 'task')
    refuseGuards(
      findings,
      block,
      'a read of a task',
      'A task does not reject. Test the state in its function, and return `t.fail(…)`.',
    );
  else if (!isGuardable)
    refuseGuards(
      findings,
      block,
      'an unchecked read',
      'The record may change before the commit. Remove `checked: false`.',
    );
  const seen = by && item ? { ...item, shape: withKey(item) } : item;
  const guards = isGuardable ? readGuards(scope, block, seen, claim !== undefined) : {};
  const common = { name, collection: source.name, ...(claim && { shape: claim.shape }), ...guards };
  if (by) {
    if (mark && !checked)
      findings.report(rules.badRead, mark.at, {
        message: 'a read `by` a unique value is always checked',
        help: 'Remove `checked`.',
      });
    const operands = readBy(scope, source, by);
    return { read: operands && { kind: 'unique', ...common, by: operands }, item, claim };
  }
  const key = readKey(scope, block.get('key'));
  return { read: key && { kind: 'record', ...common, key, checked }, item, claim };
}

function keyFieldOf({ key: name, shape }: Table): PathScope['keyField'] {
  const type = name === undefined ? undefined : typeOfPath(shape, [name]);
  const [found] = type && 'shapes' in type ? type.shapes : [];
  return name && found ? { name, shape: found } : undefined;
}

function readOne(scope: PathScope, reader: Reader, { key: name, at, value }: Entry): Outcome | undefined {
  const { findings, collections, views, links } = scope;
  const owner = `the read ${quote(name)}`;
  const block: ReadBlock = new Block(findings, value, { owner, at, keys: READ });
  const forSql = block.all().find(({ key }) => Object.hasOwn(SQL, key));
  if (block.entry('sql') || (forSql && !block.entry('from') && !block.entry('view'))) {
    const read = readSql(scope, { name, at }, block);
    return { read, item: read?.row };
  }
  if (forSql) {
    const help = 'Remove it, or write the SELECT under `sql`.';
    return findings.report(rules.badRead, forSql.at, {
      message: `${quote(forSql.key)} is for a read with \`sql\``,
      help,
    });
  }
  const [from, view, key] = [block.entry('from'), block.entry('view'), block.entry('key')];
  const paging = namesOf(PAGE).flatMap((pageKey) => block.entry(pageKey) ?? [])[0];
  if (from && view) {
    const help = 'Keep `from` for a collection, or `view` for a view.';
    return findings.report(rules.badRead, view.at, { message: `${owner} has both \`from\` and \`view\``, help });
  }
  const by = block.entry('by');
  const rival = by && (key ?? view ?? paging);
  if (rival) {
    const message = `${owner} has both \`by\` and ${quote(rival.key)}`;
    return findings.report(rules.badRead, by.at, {
      message,
      help: '`by` finds one record of a collection by a unique value. Remove one or the other.',
    });
  }
  if (key && paging) {
    const message = `${quote(paging.key)} is for a page, but ${owner} has a \`key\``;
    return findings.report(rules.badRead, paging.at, { message, help: 'Remove one or the other.' });
  }
  const sourceNode = view?.value ?? block.require('from', 'Name a collection with `from`, or a view with `view`.');
  const source = readName(findings, sourceNode, view ? '`view`' : '`from`');
  if (!source) return undefined;
  if (!paging && !by)
    block.require('key', 'Say which one to read, as in `key: input.id`, or give a `limit` to read a page.');

  if (!view && !paging) return readRecord(scope, reader, name, block, source);
  const table = (view ? views : collections).get(source.name);
  if (!table) links.strays.push({ ...source, use: view ? 'view' : 'page' });
  const [shape, checked] = [block.entry('shape'), block.entry('checked')];
  if (table && shape) {
    const message = '`shape` is for a collection that is read by key';
    findings.report(rules.badRead, shape.at, { message, help: 'Remove it: this read gives every field.' });
  }
  const mark = readBoolean(findings, checked?.value, '`checked`');
  if (checked && mark && view) {
    const help = 'Write `checked: false`. For a rule, read a record or a page of a collection.';
    findings.report(rules.badRead, checked.at, { message: 'a view cannot be checked', help });
  }
  if (view)
    refuseGuards(
      findings,
      block,
      'a read of a view',
      'A view may lag behind. Read the record from its collection, and guard that.',
    );
  else refuseGuards(findings, block, 'a page', 'Test its `items` in the handler, or guard a read by `key` or `by`.');
  const common = { item: table?.shape, isMarked: checked !== undefined || !block.whole || !table };
  if (paging) {
    const isChecked = !view && mark !== false && (reader === 'command' || reader === 'reaction');
    return { ...common, read: { ...readPage(scope, { name, at }, block, table), ...(isChecked && { checked: true }) } };
  }
  const rowKey = readKey({ ...scope, keyField: table && keyFieldOf(table) }, key?.value);
  return { ...common, read: rowKey && { kind: 'row', name, view: source.name, key: rowKey } };
}

/** A key function is given the actor, so it is taken to use it. */
function dependsOnActor(read: Read, byActor: ReadonlySet<string>): boolean {
  return functionsOf(read).length > 0 || pathsOf(read).some((path) => comesFromActor(path, byActor));
}

export function readReads(scope: CapabilityScope, block: Entry | undefined, subject: Subject, reader: Reader): Reads {
  const { findings, shapes, actor } = scope;
  const entries = readDeclarations(findings, block, 'read');
  const roots = new Map(Object.entries({ [subject.label]: subject.shape, actor, now: INSTANT, meta: META }));
  const declared = new Map(entries.map(({ key, at }) => [key, at]));
  const loaded = new Map<string, ScopedShape>();
  const state = new Map<string, StateEntry>();
  const [byActor, absent] = [new Set<string>(), new Set<string>()];
  const pathsIn = (current?: string): PathScope => ({
    ...scope,
    roots,
    inQuery: reader === 'query',
    hasCallers: subject.hasCallers,
    state: { loaded, declared, current, byActor, absent },
  });
  for (const entry of entries) {
    const { read, item, claim, isMarked } = readOne(pathsIn(entry.key), reader, entry) ?? {};
    const shape = shapes.scope(read && item ? stateShape(read, item) : UNKNOWN);
    if (read && subject.hasCallers && dependsOnActor(read, byActor)) byActor.add(entry.key);
    if (read && guardsOf(read).absent) absent.add(entry.key);
    loaded.set(entry.key, shape);
    state.set(entry.key, { at: entry.at, read, shape, claim, isMarked });
  }
  const list = [...state.values()].flatMap(({ read }) => read ?? []);
  return { list, state: readsAs(block?.value, 'map') ? state : undefined, paths: pathsIn() };
}
