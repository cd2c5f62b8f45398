// What a capability may emit, send and reject with: its top-level `emits`, `sends` and `statuses`, and what each
// handler lists or expects in its examples.

import {
  byName,
  closest,
  type EffectContract,
  RUNTIME_CODES,
  type ScopedShape,
  statusOf,
} from '../../runtime/spec-entry.js';
import { catalogue, rules } from '../diagnostics/catalogue.js';
import type { Findings } from '../diagnostics/findings.js';
import { quote, suggestion } from '../diagnostics/wording.js';
import { type Entry, isNull, type Named, type YamlNode } from '../load/nodes.js';
import { readEntries, readInt, readNames } from '../load/readers.js';
import type { Block } from './block.js';
import type { Expectation } from './examples/expect.js';
import type { Effect } from './examples/messages.js';
import type { Handler, Send } from './model.js';
import { checkRejectionCode, sortedNames } from './names.js';
import type { CapabilityScope } from './scope.js';
import { UNKNOWN } from './shapes/inspect.js';

const DEFAULT_STATUS = 422;

/** Each is an error in one case and a warning in another. */
const SOMETIMES_WARNINGS = [rules.missingExample.code, rules.alteredScalar.code];

/** `own` is the input of the capability's own command or task of that name. */
export function readSend(
  { shapes, sends, links }: CapabilityScope,
  { key: name, at, value }: Entry,
  own: ScopedShape | undefined,
): Send {
  const form = isNull(value) ? (own ? 'own' : 'bare') : 'declared';
  const payload = form === 'own' && own ? own : shapes.readPayload(value, `the payload of ${quote(name)}`);
  // Only the receiver's input shows whether a bare name needs a payload, so here any matcher is accepted.
  sends.set(name, form === 'bare' ? shapes.scope(UNKNOWN) : payload);
  links.sends.push({ name, at, shape: payload, shapeAt: at, form });
  return { name, at, payload };
}

export function readAllow(findings: Findings, node: YamlNode | undefined): string[] {
  const allowed = readNames(findings, node, '`allow`').filter(({ name, at }) => {
    const known = catalogue.find(({ code }) => code === name);
    if (known?.severity === 'warning' || SOMETIMES_WARNINGS.includes(name)) return true;
    const wording = known
      ? {
          message: `${name} is an error, and errors cannot be silenced`,
          help: 'Remove it from `allow`, and fix what it reports.',
        }
      : {
          message: `there is no diagnostic ${quote(name)}`,
          help: 'Give the code that the warning shows, such as `ATLAS011`.',
        };
    return findings.report(rules.cannotAllow, at, wording);
  });
  return sortedNames(allowed);
}

/** Reports a type that a handler or task uses, if the capability's `sends` lacks it. */
export function checkSendable(
  { findings, sends, links }: CapabilityScope,
  { name, at }: Named,
  effect: Effect,
): boolean {
  if (sends.has(name)) return true;
  if (links.unread.has(name)) return false;
  const otherwise = `Add ${quote(`${name}:`)} to the top-level \`sends\`, with its payload if another capability handles it.`;
  const help = suggestion(name, sends.keys(), otherwise);
  const message = `${quote(name)} is ${effect === 'schedules' ? 'scheduled' : 'sent'}, but is missing from the capability's \`sends\``;
  findings.once(
    `unsent ${name}`,
    (effect === 'schedules' ? rules.badTimer : rules.unknownName).at(at, { message, help }),
  );
  return false;
}

export function readContract(
  scope: CapabilityScope,
  block: Pick<Block<Effect | 'rejects'>, 'get'>,
  expectations: readonly Expectation[],
): EffectContract & Pick<Handler, 'listedRejects'> {
  const { findings, links, facts, collections } = scope;
  const used = (effect: Effect): Named[] => [
    ...readNames(findings, block.get(effect), quote(effect)),
    ...expectations.flatMap((expectation) => expectation[effect]),
  ];
  const [emits, sends, schedules] = [used('emits'), used('sends'), used('schedules')];
  for (const fact of emits) if (!facts.has(fact.name)) links.strays.push({ ...fact, use: 'emit' });
  for (const send of sends) checkSendable(scope, send, 'sends');
  for (const timer of schedules) if (checkSendable(scope, timer, 'schedules')) links.timers.push(timer);
  for (const written of expectations.flatMap((expectation) => expectation.collections)) {
    if (!collections.has(written.name)) links.strays.push({ ...written, use: 'write' });
  }
  const listed = readNames(findings, block.get('rejects'), '`rejects`');
  for (const code of listed) checkRejectionCode(findings, code);
  const expected = expectations.flatMap(({ code }) => (code && !Object.hasOwn(RUNTIME_CODES, code.name) ? [code] : []));
  return {
    rejects: sortedNames([...listed, ...expected]),
    emits: sortedNames(emits),
    sends: sortedNames(sends),
    schedules: sortedNames(schedules),
    listedRejects: listed.map(({ name, at }) => ({ code: name, at })),
  };
}

/** `codes` are those of all the handlers, or absent when some handler could not be read. */
export function readStatuses(
  findings: Findings,
  node: YamlNode | undefined,
  codes: ReadonlySet<string> | undefined,
): Record<string, number> {
  const entries = readEntries(findings, node, '`statuses`');
  const listed = new Set(entries.map(({ key }) => key));
  const statuses = entries.map(({ key: name, at, value }) => {
    if (Object.hasOwn(RUNTIME_CODES, name)) {
      const message = `${quote(name)} is one of the runtime's own codes, and always has the status ${statusOf(name)}`;
      findings.report(rules.unusedStatus, at, { message, help: 'Remove it, or reject with a code of your own.' });
    } else if (checkRejectionCode(findings, { name, at }) && codes && !codes.has(name)) {
      const near = closest(
        name,
        [...codes].filter((code) => !listed.has(code)),
      );
      const remove = "Show it in an example, add it to a handler's `rejects`, or remove it.";
      const message = `no handler of this capability rejects with ${quote(name)}`;
      const advice = near ? ({ help: `Did you mean ${quote(near)}?`, severity: 'error' } as const) : { help: remove };
      findings.report(rules.unusedStatus, at, { message, ...advice });
    }
    return { name, status: readInt(findings, value, `the status of ${quote(name)}`, 400, 599) ?? DEFAULT_STATUS };
  });
  return Object.fromEntries(byName(statuses).map(({ name, status }) => [name, status]));
}
