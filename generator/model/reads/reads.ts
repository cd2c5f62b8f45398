import { pathsOfKey, type ScopedShape } from '../../../runtime/spec-entry.js';
import { rules } from '../../diagnostics/catalogue.js';
import type { Span } from '../../diagnostics/diagnostic.js';
import { quote } from '../../diagnostics/wording.js';
import { Block } from '../../load/block.js';
import { type Entry, type Named, readsAs } from '../../load/nodes.js';
import { readBoolean, readName } from '../../load/readers.js';
import { readDeclarations } from '../declarations.js';
import { namesOf } from '../language/key.js';
import { PAGE, READ } from '../language/reads.js';
import type { Read } from '../model.js';
import type { CapabilityScope, Claim, Subject } from '../scope.js';
import { INSTANT, UNKNOWN } from '../shapes/inspect.js';
import { readKey } from './keys.js';
import { readPage } from './pages.js';
import { stateShape } from './path-type.js';
import { comesFromActor, type PathScope } from './paths.js';

type ReadBlock = Block<keyof typeof READ>;

/** A read with what examples and later reads need to know of it. */
export interface StateEntry {
  readonly at: Span;
  /** Absent when it has a mistake. */
  readonly read?: Read | undefined;
  readonly shape: ScopedShape;
  /** Set when the read declares a `shape`. */
  readonly claim?: Claim | undefined;
}

export interface Reads {
  readonly list: readonly Read[];
  /** Absent when `reads` itself could not be read. */
  readonly state: ReadonlyMap<string, StateEntry> | undefined;
}

interface Outcome extends Pick<StateEntry, 'read' | 'claim'> {
  readonly item?: ScopedShape | undefined;
}

function readRecord(scope: PathScope, name: string, block: ReadBlock, source: Named): Outcome {
  const { findings, shapes, links } = scope;
  const table = scope.collections.get(source.name);
  const declared = block.entry('shape');
  const claim = declared && { ...source, shape: shapes.read(declared.value), shapeAt: declared.at };
  if (claim) links.shapes.push(claim);
  else if (!table && block.whole) links.strays.push({ ...source, use: 'read' });
  const key = readKey(scope, block.get('key'));
  const checked = readBoolean(findings, block.get('checked'), '`checked`') ?? true;
  const read =
    key &&
    ({ kind: 'record', name, collection: source.name, key, checked, ...(claim && { shape: claim.shape }) } as const);
  return { read, item: claim?.shape ?? table?.shape, claim };
}

function readOne(scope: PathScope, { key: name, at, value }: Entry): Outcome | undefined {
  const { findings, collections, views, links } = scope;
  const owner = `the read ${quote(name)}`;
  const block: ReadBlock = new Block(findings, value, { owner, at, keys: READ });
  const [from, view, key] = [block.entry('from'), block.entry('view'), block.entry('key')];
  const paging = namesOf(PAGE).flatMap((pageKey) => block.entry(pageKey) ?? [])[0];
  if (from && view) {
    const help = 'Keep `from` for a collection, or `view` for a view.';
    return findings.report(rules.badRead, view.at, { message: `${owner} has both \`from\` and \`view\``, help });
  }
  if (key && paging) {
    const message = `${quote(paging.key)} is for a page, but ${owner} has a \`key\``;
    return findings.report(rules.badRead, paging.at, { message, help: 'Remove one or the other.' });
  }
  const sourceNode = view?.value ?? block.require('from', 'Name a collection with `from`, or a view with `view`.');
  const source = readName(findings, sourceNode, view ? '`view`' : '`from`');
  if (!source) return undefined;
  if (!paging) block.require('key', 'Say which one to read, as in `key: input.id`, or give a `limit` to read a page.');

  if (!view && !paging) return readRecord(scope, name, block, source);
  const table = (view ? views : collections).get(source.name);
  if (!table) links.strays.push({ ...source, use: view ? 'view' : 'page' });
  const [shape, checked] = [block.entry('shape'), block.entry('checked')];
  if (table && shape) {
    const message = '`shape` is for a collection that is read by key';
    findings.report(rules.badRead, shape.at, { message, help: 'Remove it: this read gives every field.' });
  }
  if (checked && readBoolean(findings, checked.value, '`checked`')) {
    const message = `a ${paging ? 'page' : 'view'} is never version-checked`;
    const help = 'Remove `checked`, and chain a read of the records by key.';
    findings.report(rules.badRead, checked.at, { message, help });
  }
  if (paging) return { read: readPage(scope, { name, at }, block, table), item: table?.shape };
  const rowKey = readKey(scope, key?.value);
  return { read: rowKey && { kind: 'row', name, view: source.name, key: rowKey }, item: table?.shape };
}

/** A key function is given the actor, so it is taken to use it. */
function dependsOnActor(read: Read, byActor: ReadonlySet<string>): boolean {
  if (read.kind !== 'page' && read.key.kind === 'fn') return true;
  const paths =
    read.kind === 'page' ? read.where.flatMap(({ to }) => ('path' in to ? [to.path] : [])) : pathsOfKey(read.key);
  return paths.some((path) => comesFromActor(path, byActor));
}

export function readReads(scope: CapabilityScope, block: Entry | undefined, subject: Subject, inQuery: boolean): Reads {
  const { findings, shapes, actor } = scope;
  const entries = readDeclarations(findings, block, 'read');
  const roots = new Map(Object.entries({ [subject.label]: subject.shape, actor, now: INSTANT }));
  const declared = new Map(entries.map(({ key, at }) => [key, at]));
  const loaded = new Map<string, ScopedShape>();
  const state = new Map<string, StateEntry>();
  const byActor = new Set<string>();
  for (const entry of entries) {
    const paths = { ...scope, roots, inQuery, state: { loaded, declared, current: entry.key, byActor } };
    const { read, item, claim } = readOne(paths, entry) ?? {};
    const shape = shapes.scope(read && item ? stateShape(read, item.shape) : UNKNOWN);
    if (read && subject.hasCallers && dependsOnActor(read, byActor)) byActor.add(entry.key);
    loaded.set(entry.key, shape);
    state.set(entry.key, { at: entry.at, read, shape, claim });
  }
  const list = [...state.values()].flatMap(({ read }) => read ?? []);
  return { list, state: readsAs(block?.value, 'map') ? state : undefined };
}
