// A fact under `emits:` is its payload's shape, perhaps with the fact's first name among the keys.
import { closest } from '../../runtime/spec-entry.js';
import { rules } from '../diagnostics/catalogue.js';
import { quote } from '../diagnostics/wording.js';
import { type Entry, isNull, type MapNode, textOf, type YamlNode } from '../load/nodes.js';
import { readName } from '../load/readers.js';
import type { Fact } from './model.js';
import { checkName, PASCAL, WORD } from './names.js';
import type { CapabilityScope } from './scope.js';
import { checkNotSensitive } from './sensitive.js';
import { isForeignName } from './shapes/habits.js';
import { isShortForm } from './shapes/short-form.js';
import type { ShapeTable } from './shapes/table.js';

/** A word such as `integer` is a slip in a shape, but one such as `Timestamp` may well have been a fact. */
function namesNoShape(shapes: ShapeTable, text: string): boolean {
  if (isShortForm(shapes, text) || shapes.mayBeShared(text)) return false;
  return PASCAL.pattern.test(text) || (WORD.pattern.test(text) && !isForeignName(text));
}

/** `renamedFrom` is also a legal name for a field, so it gives the first name only where its value is no shape. */
function givesFirstName({ findings, shapes }: CapabilityScope, { key, at, value }: Entry): boolean {
  const text = textOf(value) ?? '';
  if (key === '$renamedFrom') return true;
  if (key !== 'renamedFrom') {
    if (!namesNoShape(shapes, text) || !closest(key, ['renamedFrom', '$renamedFrom'])) return false;
    findings.report(rules.unknownKey, at, { key, owner: 'a fact', help: 'Did you mean `renamedFrom`?' });
    return true;
  }
  if (shapes.declares(text)) findings.report(rules.renameOrField, value.at, { name: text });
  if (value.kind === 'list') return value.items.some((item) => namesNoShape(shapes, textOf(item) ?? ''));
  return namesNoShape(shapes, text);
}

function readFirstName({ findings, links }: CapabilityScope, [entry, second]: readonly Entry[]): string | undefined {
  if (second || entry?.value.kind === 'list') {
    return findings.report(rules.wrongValue, second?.at ?? (entry as Entry).value.at, {
      message: 'a fact has one first name',
      help: 'Give only the name that it had at first, however often it has been renamed since.',
    });
  }
  const first = readName(findings, entry?.value, '`renamedFrom`');
  if (!first) return undefined;
  checkName(findings, first, 'fact', PASCAL);
  links.formerNames.push({ ...first, kind: 'fact' });
  return first.name;
}

/** What stands beside the first name: the payload's own keys, or `payload:` alone with something that has fields. */
function payloadOf(shapes: ShapeTable, rest: MapNode): YamlNode {
  const [only, other] = rest.entries;
  if (only?.key !== 'payload' || other) return rest;
  const { value } = only;
  return value.kind === 'map' || isNull(value) || shapes.declares(textOf(value) ?? '') ? value : rest;
}

export function readFact(scope: CapabilityScope, { key: name, at, value }: Entry): Fact {
  const { findings, shapes, facts } = scope;
  const renames = value.kind === 'map' ? value.entries.filter((entry) => givesFirstName(scope, entry)) : [];
  const renamedFrom = readFirstName(scope, renames);
  const node =
    value.kind === 'map' && renames.length > 0
      ? payloadOf(shapes, { ...value, entries: value.entries.filter((entry) => !renames.includes(entry)) })
      : value;
  const payload = shapes.readPayload(node, `the fact ${quote(name)}`);
  checkNotSensitive(findings, payload, at, `the fact ${quote(name)}`);
  facts.set(name, payload);
  return { name, at, ...(renamedFrom && { renamedFrom }), payload, upgrades: [] };
}
