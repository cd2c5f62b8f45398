// The facts, sent commands and timers that an `expect` lists or matches.
import { closest } from '../../../runtime/spec-entry.js';
import { rules } from '../../diagnostics/catalogue.js';
import { quote } from '../../diagnostics/wording.js';
import { type Entry, entryOf, type MapNode, type Named, textOf, type YamlNode } from '../../load/nodes.js';
import { readList, readName, readNames, wrongValue } from '../../load/readers.js';
import { fieldOf, INSTANT } from '../shapes/inspect.js';
import { readTenant } from '../tenancy.js';
import { checkFreeValue, checkValue } from '../values.js';
import type { ExpectScope } from './expect.js';

export type Effect = 'emits' | 'sends' | 'schedules';

/** The entry that names the message's type: `$type`, or else `type` unless the payload has a field called that. */
function typeEntry(scope: ExpectScope, effect: Effect, matcher: MapNode, listed: Named | undefined): Entry | undefined {
  const plain = entryOf(matcher, 'type');
  const payload = listed && scope.payload(effect, listed.name);
  const isField = payload && fieldOf(payload, 'type') && textOf(plain?.value) !== listed.name;
  return entryOf(matcher, '$type') ?? (isField ? undefined : plain);
}

/** A matcher need not name its type, but a misspelt `type` would make it check nothing useful. */
function checkUntyped({ findings, payload }: ExpectScope, effect: Effect, matcher: MapNode): void {
  const slip = matcher.entries.find(({ key, value }) => closest(key, ['type']) && payload(effect, textOf(value) ?? ''));
  if (slip)
    findings.report(rules.unknownKey, slip.at, { key: slip.key, owner: 'a matcher', help: 'Did you mean `type`?' });
  checkFreeValue(findings, matcher);
}

/** Checks one matcher, and gives the type that it names. */
function readMatcher(scope: ExpectScope, effect: Effect, matcher: YamlNode, listed?: Named): Named | undefined {
  const { findings } = scope;
  if (matcher.kind !== 'map') {
    const help = `Write ${quote(`{ type: ${textOf(matcher) ?? 'Name'}, … }`)}, or list types alone under ${quote(effect)}.`;
    return wrongValue(findings, matcher, 'a matcher', 'a mapping', help);
  }
  const envelope = typeEntry(scope, effect, matcher, listed);
  const named = readName(findings, envelope?.value, '`type`');
  const type = envelope ? named : listed;
  const payload = type && scope.payload(effect, type.name);
  const plainTime = payload && !fieldOf(payload, 'at') ? entryOf(matcher, 'at') : undefined;
  const time = effect === 'schedules' ? (entryOf(matcher, '$at') ?? plainTime) : undefined;
  if (time) checkValue(findings, time.value, INSTANT, { label: time.key, at: time.at });
  const tenant = effect === 'emits' ? undefined : entryOf(matcher, '$tenant');
  if (tenant) readTenant(findings, tenant);
  const fields = { ...matcher, entries: matcher.entries.filter((entry) => ![envelope, time, tenant].includes(entry)) };
  if (payload) checkValue(findings, fields, payload, { label: type.name, at: matcher.at, matcher: true });
  else if (!envelope) checkUntyped(scope, effect, fields);
  return named;
}

export function readMessages(
  scope: ExpectScope,
  effect: Effect,
  types: YamlNode | undefined,
  matchers: Entry | undefined,
): Named[] {
  const listed = readNames(scope.findings, types, quote(effect));
  const items = matchers ? readList(scope.findings, matchers.value, quote(matchers.key)) : [];
  return [...listed, ...items.flatMap((item, index) => readMatcher(scope, effect, item, listed[index]) ?? [])];
}
