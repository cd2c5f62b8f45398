// A handler's contract: what its examples expect, together with its own lists.

import { closest, type EffectContract, RUNTIME_CODES } from '../../runtime/spec-entry.js';
import { catalogue, rules } from '../diagnostics/catalogue.js';
import type { Findings } from '../diagnostics/findings.js';
import { quote, suggestion } from '../diagnostics/wording.js';
import type { Block } from '../load/block.js';
import type { Named, YamlNode } from '../load/nodes.js';
import { readNames } from '../load/readers.js';
import type { Context } from './context.js';
import type { Expectation } from './examples/expect.js';
import type { Effect } from './examples/messages.js';
import type { Handler } from './model.js';
import { checkRejectionCode, sortedNames } from './names.js';

/** Each is an error in one case and a warning in another. */
const SOMETIMES_WARNINGS = [rules.missingExample.code, rules.alteredScalar.code];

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
    return findings.add(rules.cannotAllow.at(at, wording));
  });
  return sortedNames(allowed);
}

/** Reports a type that a handler or task uses, if the capability's `sends` lacks it. */
export function checkSendable({ findings, sends, links }: Context, { name, at }: Named, effect: Effect): boolean {
  if (sends.has(name)) return true;
  if (links.unread.has(name)) return false;
  const near = closest(name, sends.keys());
  const help = near
    ? suggestion(name, [near])
    : `Add ${quote(`${name}:`)} to the top-level \`sends\`, with its payload if another capability handles it.`;
  const message = `${quote(name)} is ${effect === 'schedules' ? 'scheduled' : 'sent'}, but is missing from the capability's \`sends\``;
  findings.once(
    `unsent ${name}`,
    (effect === 'schedules' ? rules.badTimer : rules.unknownName).at(at, { message, help }),
  );
  return false;
}

export function readContract(
  context: Context,
  block: Pick<Block<Effect | 'rejects'>, 'get'>,
  expectations: readonly Expectation[],
): EffectContract & Pick<Handler, 'listedRejects'> {
  const { findings, links, facts, collections } = context;
  const used = (effect: Effect): Named[] => [
    ...readNames(findings, block.get(effect), quote(effect)),
    ...expectations.flatMap((expectation) => expectation[effect]),
  ];
  const [emits, sends, schedules] = [used('emits'), used('sends'), used('schedules')];
  for (const fact of emits) if (!facts.has(fact.name)) links.strays.push({ ...fact, use: 'emit' });
  for (const send of sends) checkSendable(context, send, 'sends');
  for (const timer of schedules) if (checkSendable(context, timer, 'schedules')) links.timers.push(timer);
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
