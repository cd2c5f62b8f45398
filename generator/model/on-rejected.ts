// A capability's `onRejected`: what it means when a command that it sent is rejected.
import { closest } from '../../runtime/spec-entry.js';
import { rules } from '../diagnostics/catalogue.js';
import { quote } from '../diagnostics/wording.js';
import { type Named, textOf, type YamlNode } from '../load/nodes.js';
import { readEntries, wrongValue } from '../load/readers.js';
import { checkSendable } from './effects.js';
import type { Send } from './model.js';
import { PASCAL } from './names.js';
import type { CapabilityScope } from './scope.js';

function leadsBack(start: string, targets: ReadonlyMap<string, Named>): boolean {
  const reached = new Set([start]);
  for (const name of reached) {
    const next = targets.get(name)?.name;
    if (next === start) return true;
    if (next) reached.add(next);
  }
  return false;
}

export function withOnRejected(scope: CapabilityScope, node: YamlNode | undefined, sends: readonly Send[]): Send[] {
  const { findings, links } = scope;
  const targets = new Map<string, Named>();
  for (const { key: name, at, value } of readEntries(findings, node, '`onRejected`')) {
    const shape = checkSendable(scope, { name, at }, 'sends') && scope.sends.get(name);
    const text = textOf(value) ?? '';
    if (text !== 'ignore' && !PASCAL.pattern.test(text)) {
      const help = closest(text, ['ignore']) ? 'Did you mean `ignore`?' : 'For a dead letter, leave the entry out.';
      wrongValue(findings, value, `what follows a rejected ${quote(name)}`, '`ignore` or an internal command', help);
    } else if (shape) {
      const target = { name: text, at: value.at };
      targets.set(name, target);
      links.rejectable.push({ name, at });
      if (leadsBack(name, targets)) {
        const message = `a rejected ${quote(name)} would come back as ${quote(name)}, with the same payload`;
        findings.report(rules.badOnRejected, value.at, {
          message,
          help: 'Name a command that makes up for it, or write `ignore`.',
        });
      } else if (text !== 'ignore') links.sends.push({ ...target, shape, shapeAt: value.at, form: 'onRejected' });
    }
  }
  return sends.map((send) => {
    const target = targets.get(send.name);
    return target ? { ...send, onRejected: target.name } : send;
  });
}
