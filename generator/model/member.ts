import type { ScopedShape } from '../../runtime/spec-entry.js';
import { quote } from '../diagnostics/wording.js';
import { Block } from '../load/block.js';
import type { Entry, Named } from '../load/nodes.js';
import { readString } from '../load/readers.js';
import type { Claim, Context } from './context.js';
import type { Declared } from './model.js';
import { UNKNOWN } from './shapes/inspect.js';

/** One named thing with fixed keys: a collection, handler, view, projection or task. */
export class Member<Key extends string> extends Block<Key | 'intent'> {
  readonly head: Named & Declared;

  constructor(
    private readonly context: Context,
    { key: name, at, value }: Entry,
    kind: string,
    keys: readonly Key[],
    misplaced: Readonly<Record<string, string>> = {},
  ) {
    super(context.findings, value, { owner: `the ${kind} ${quote(name)}`, at, keys: ['intent', ...keys], misplaced });
    const intent = readString(context.findings, this.get('intent'), '`intent`');
    this.head = { name, at, ...(intent !== undefined && { intent }) };
  }

  /** An `input` or `needs`. Left out, it has no fields, unless it may be what was not understood. */
  payload(key: Key): ScopedShape {
    const { shapes } = this.context;
    return this.get(key) || this.whole ? shapes.readPayload(this.get(key), quote(key)) : shapes.scope(UNKNOWN);
  }

  /** What it `needs` of the fact that it is named after. */
  needs(this: Member<Key | 'needs'>): Claim {
    const { name, at } = this.head;
    const claim = { name, at, shape: this.payload('needs'), shapeAt: this.entry('needs')?.at ?? at };
    this.context.links.needs.push(claim);
    return claim;
  }
}
