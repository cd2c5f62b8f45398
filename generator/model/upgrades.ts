import type { ScopedShape } from '../../runtime/spec-entry.js';
import { rules } from '../diagnostics/catalogue.js';
import type { Findings } from '../diagnostics/findings.js';
import { quote, suggestion } from '../diagnostics/wording.js';
import { type Entry, isEmpty, type YamlNode } from '../load/nodes.js';
import { readEntries, readList } from '../load/readers.js';
import { Block } from './block.js';
import { checkGiven, readExamples } from './examples/examples.js';
import { UPGRADE_EXAMPLE } from './language/examples.js';
import { UPGRADE } from './language/members.js';
import type { Example, Upgradable } from './model.js';
import type { CapabilityScope } from './scope.js';
import { UNKNOWN } from './shapes/inspect.js';
import { checkMatcher } from './values.js';

export type History = Upgradable & { readonly earlier?: readonly ScopedShape[] };

function examplesOf(findings: Findings, node: YamlNode | undefined, from: ScopedShape, to: ScopedShape): Example[] {
  return readExamples(findings, node, UPGRADE_EXAMPLE, (block) => {
    checkGiven(findings, block.entry('value'), from);
    const expect = block.entry('expect');
    if (!expect) return;
    if (isEmpty(expect.value, 'map')) {
      const message = 'this `expect` is empty, so the example would check nothing';
      findings.report(rules.badExpectation, expect.at, {
        message,
        help: 'Give the fields that the upgraded value should have.',
      });
    } else checkMatcher(findings, expect, to);
  });
}

function readHistory(scope: CapabilityScope, { key: name, value }: Entry, current: ScopedShape): History {
  const { findings, shapes } = scope;
  const steps = readList(findings, value, `the upgrades of ${quote(name)}`).map((item) => {
    const block = new Block(findings, item, { owner: 'an upgrade', at: item.at, keys: UPGRADE });
    return { block, at: block.entry('from')?.at ?? item.at, from: shapes.read(block.get('from')) };
  });
  const upgrades = steps.map(({ block, at, from }, index) => {
    const errors = findings.errors;
    const examples = examplesOf(findings, block.get('examples'), from, steps[index + 1]?.from ?? current);
    if (examples.length === 0 && block.whole && findings.errors === errors) {
      findings.report(rules.untestedUpgrade, at, { name, version: index + 1 });
    }
    return { at, examples };
  });
  return { upgrades, ...(steps.length > 0 && { earlier: steps.map(({ from }) => from) }) };
}

/** `stored` has the current shapes under each name: several where a fact shares its name with a command. */
export function readUpgrades(
  scope: CapabilityScope,
  node: YamlNode | undefined,
  stored: ReadonlyMap<string, readonly { readonly shape: ScopedShape }[]>,
): Map<string, History> {
  const { findings, links, shapes } = scope;
  const histories = new Map<string, History>();
  for (const entry of readEntries(findings, node, '`upgrades`')) {
    const { key: name, at } = entry;
    const [current, other] = stored.get(name) ?? [];
    if (other) {
      const message = `${quote(name)} names more than one thing in this capability, so it is unclear which is upgraded`;
      findings.report(rules.unknownName, at, { message, help: 'Give the fact and the command different names.' });
    } else if (!current && !links.unread.has(name)) {
      const otherwise = scope.views.has(name)
        ? 'A view needs no upgrade: a change to its row rebuilds it.'
        : 'An upgrade stands in the capability that owns the collection, emits the fact, or handles the command or task.';
      const message = `this capability has no collection, fact, command or task ${quote(name)}`;
      findings.report(rules.unknownName, at, { message, help: suggestion(name, stored.keys(), otherwise) });
    }
    histories.set(name, readHistory(scope, entry, current && !other ? current.shape : shapes.scope(UNKNOWN)));
  }
  return histories;
}
