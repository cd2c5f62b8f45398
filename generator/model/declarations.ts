// The blocks, such as `commands:`, whose keys are the names that they declare, and the members under those names.

import type { ScopedShape } from '../../runtime/spec-entry.js';
import { rules } from '../diagnostics/catalogue.js';
import type { Findings } from '../diagnostics/findings.js';
import { quote } from '../diagnostics/wording.js';
import { type Entry, entryOf, type Named, sourceOf } from '../load/nodes.js';
import { readEntries, readString } from '../load/readers.js';
import { Block, type BlockForm, slipOf } from './block.js';
import { CAPABILITY_FILE, SHAPES_FILE } from './language/files.js';
import { COLLECTION, COMMAND, QUERY, REACTION, TASK, VIEW } from './language/members.js';
import type { Declared } from './model.js';
import { checkName, PASCAL, WORD, wordsOf } from './names.js';
import type { CapabilityScope, Claim } from './scope.js';
import { UNKNOWN } from './shapes/inspect.js';

const {
  capability: _name,
  intent: _intent,
  renamedFrom: _firstName,
  ...blocks
} = { ...CAPABILITY_FILE, ...SHAPES_FILE };
const TOP_KEYS = new Set(Object.keys(blocks));
const MEMBER_KEYS = new Set(Object.keys({ ...COLLECTION, ...COMMAND, ...REACTION, ...QUERY, ...TASK, ...VIEW }));
/** A collection or view may be named like a key, such as `views`. It is taken for a table if it holds this key. */
const TABLE_KEYS: Readonly<Record<string, string>> = { collection: 'record', view: 'row' };

function isMisindented({ key, value }: Entry, kind: string): boolean {
  const tableKey = TABLE_KEYS[kind];
  return kind !== 'read' && (TOP_KEYS.has(key) || MEMBER_KEYS.has(key)) && !(tableKey && entryOf(value, tableKey));
}

function indentationHelp({ key }: Entry, kind: string, previous: Entry | undefined): string {
  const under = previous
    ? `Indent it under ${quote(previous.key)}`
    : `Put the name of the ${kind} on a line above it, and indent it under that`;
  if (!TOP_KEYS.has(key)) return `${under}.`;
  return key === 'emits' || key === 'sends'
    ? `${under}, or move it to the left margin if it is the capability's.`
    : 'Move it to the left margin.';
}

/**
 * A key at the wrong indentation also misplaces the entries around it. To report that once,
 * those entries are left out, and their words go to `unread`.
 */
export function readDeclarations(
  findings: Findings,
  block: Entry | undefined,
  kind: string,
  unread?: Set<string>,
): readonly Entry[] {
  let entries = readEntries(findings, block?.value, quote(block?.key ?? ''));
  const slip = entries.findIndex((entry) => isMisindented(entry, kind));
  const stray = entries[slip];
  if (stray) {
    const message = `${quote(stray.key)} is a key, but stands where the name of a ${kind} belongs`;
    findings.report(rules.indentation, stray.at, { message, help: indentationHelp(stray, kind, entries[slip - 1]) });
    const sound = Math.max(0, slip - 1);
    for (const { key, value } of entries.slice(sound))
      for (const word of wordsOf(`${key} ${sourceOf(value.at)}`)) unread?.add(word);
    entries = entries.slice(0, sound);
  }
  const form = kind === 'read' || kind in TABLE_KEYS ? WORD : PASCAL;
  return entries.filter((entry) => {
    const help = entry.key.includes(':') ? slipOf(entry) : undefined;
    if (help) findings.report(rules.badName, entry.at, { message: `${quote(entry.key)} is read as one name`, help });
    else checkName(findings, { name: entry.key, at: entry.at }, kind, form);
    return !help;
  });
}

/** One named thing with fixed keys: a collection, handler, view, projection or task. */
export class Member<Key extends string> extends Block<Key | 'intent'> {
  readonly head: Named & Declared;

  constructor(
    private readonly scope: CapabilityScope,
    { key: name, at, value }: Entry,
    kind: string,
    keys: BlockForm<Key | 'intent'>['keys'],
    misplaced: Readonly<Record<string, string>> = {},
  ) {
    super(scope.findings, value, { owner: `the ${kind} ${quote(name)}`, at, keys, misplaced });
    const intent = readString(scope.findings, this.get('intent'), '`intent`');
    this.head = { name, at, ...(intent !== undefined && { intent }) };
  }

  /** An `input` or `needs`. Left out, it has no fields; but it is unknown if an unknown key may have been meant as it. */
  payload(key: Key): ScopedShape {
    const { shapes } = this.scope;
    return this.get(key) || this.whole ? shapes.readPayload(this.get(key), quote(key)) : shapes.scope(UNKNOWN);
  }

  /** What it `needs` of the fact that it is named after. */
  needs(this: Member<Key | 'needs'>): Claim {
    const { name, at } = this.head;
    const claim = { name, at, shape: this.payload('needs'), shapeAt: this.entry('needs')?.at ?? at };
    this.scope.links.needs.push(claim);
    return claim;
  }
}
