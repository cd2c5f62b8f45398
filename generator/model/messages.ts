// The top-level `emits` and `sends`.
import type { ScopedShape } from '../../runtime/spec-entry.js';
import { quote } from '../diagnostics/wording.js';
import { type Entry, isNull } from '../load/nodes.js';
import type { Context } from './context.js';
import type { Fact, Send } from './model.js';
import { checkNotSensitive } from './sensitive.js';
import { UNKNOWN } from './shapes/inspect.js';

export function readFact({ findings, shapes, facts }: Context, { key: name, at, value }: Entry): Fact {
  const payload = shapes.readPayload(value, `the fact ${quote(name)}`);
  checkNotSensitive(findings, payload, at, `the fact ${quote(name)}`);
  facts.set(name, payload);
  return { name, at, payload, upgrades: [] };
}

/** `own` is the input of the capability's own command or task of that name. */
export function readSend(
  { shapes, sends, links }: Context,
  { key: name, at, value }: Entry,
  own: ScopedShape | undefined,
): Send {
  const form = isNull(value) ? (own ? 'own' : 'bare') : 'declared';
  const payload = form === 'own' && own ? own : shapes.readPayload(value, `the payload of ${quote(name)}`);
  // Whether a bare name should have had a payload is for the receiver to say; until then, any matcher will do.
  sends.set(name, form === 'bare' ? shapes.scope(UNKNOWN) : payload);
  links.sends.push({ name, at, shape: payload, shapeAt: at, form });
  return { name, at, payload };
}
