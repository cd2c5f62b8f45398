// Writes to records that a command has not read.
import type { YamlNode } from '../load/nodes.js';
import { readNames } from '../load/readers.js';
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
