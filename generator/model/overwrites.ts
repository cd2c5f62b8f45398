// Writes to records that a command has not read.
import { isChecked, isObject, type Json, sourcesOf } from '../../runtime/spec-entry.js';
import { rules } from '../diagnostics/catalogue.js';
import { quote } from '../diagnostics/wording.js';
import type { YamlNode } from '../load/nodes.js';
import { readNames } from '../load/readers.js';
import type { Command, Example } from './model.js';
import { sortedNames } from './names.js';
import type { CapabilityScope } from './scope.js';

export function readOverwrites(
  { findings, collections, links }: CapabilityScope,
  node: YamlNode | undefined,
): string[] {
  const listed = readNames(findings, node, '`overwrites`');
  for (const each of listed) if (!collections.has(each.name)) links.strays.push({ ...each, use: 'write' });
  return sortedNames(listed);
}

/** The path of a text or number in the input that spells this key. */
function pathTo(key: string, value: Json | undefined, path: string): string | undefined {
  if (typeof value !== 'object' || value === null) return String(value) === key ? path : undefined;
  for (const [name, item] of Object.entries(value)) {
    const found = pathTo(key, item, `${path}.${Array.isArray(value) ? '*' : name}`);
    if (found) return found;
  }
  return undefined;
}

/** Each `collection/key` that an example expects to be changed. */
function changedIn({ data: { expect } }: Example): string[] {
  if (!isObject(expect)) return [];
  const names = [expect.writes, expect.removes, isObject(expect.records) ? Object.keys(expect.records) : []].flat();
  return names.filter((name) => typeof name === 'string');
}

/** Finds the plain case: an example changes a record under a value of its input, in a collection that no read checks. */
export function checkBlindWrites(
  { findings, collections }: CapabilityScope,
  { name, at, access, reads, examples, overwrites = [] }: Command,
): void {
  if (access !== 'user' && access !== 'public') return;
  const read = reads
    .filter(isChecked)
    .flatMap(sourcesOf)
    .flatMap((source) => ('collection' in source ? [source.collection] : []));
  for (const example of examples) {
    const { actor, input, state } = example.data;
    for (const record of changedIn(example)) {
      const [collection = '', key = ''] = record.split(/\/(.*)/s);
      if (!collections.has(collection) || read.includes(collection) || overwrites.includes(collection)) continue;
      // The key may just as well have come from the actor or from a record, which only running the example can tell.
      const path = !pathTo(key, [actor ?? null, state ?? null], '') && pathTo(key, input, 'input');
      if (!path) continue;
      findings.once(
        `blind ${name} ${collection}`,
        rules.blindWrite.at(at, {
          message: `any caller of ${quote(name)} can replace or remove a record of ${quote(collection)} by naming it in ${quote(path)}`,
          help: `Read it first, as in ${quote(`existing: { from: ${collection}, key: ${path}, absent: already-exists }`)}, or with \`or\` and \`owner\`. If that is meant, write ${quote(`overwrites: [${collection}]`)}.`,
          related: [{ at: example.at, label: `changes ${quote(record)}, unread` }],
        }),
      );
    }
  }
}
