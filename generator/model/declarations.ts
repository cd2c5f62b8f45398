// The blocks, such as `commands:`, whose keys are the names that they declare.
import { rules } from '../diagnostics/catalogue.js';
import type { Findings } from '../diagnostics/findings.js';
import { quote } from '../diagnostics/wording.js';
import { slipOf } from '../load/block.js';
import { type Entry, entryOf, sourceOf } from '../load/nodes.js';
import { readEntries } from '../load/readers.js';
import { checkName, PASCAL, WORD, wordsOf } from './names.js';

const TOP_KEYS = new Set(
  'shapes owns emits sends statuses commands reactions views queries tasks upgrades retired fixtures actor'.split(' '),
);
const MEMBER_KEYS = new Set(
  'intent access input output needs reads rejects schedules examples allow every fresh attempts timeout onFailure record indexes renamedFrom row key version on'.split(
    ' ',
  ),
);
/** Tables have lower-case names, and may be called `record` or `views`. This key shows that one is meant. */
const TABLE_KEYS: Readonly<Record<string, string>> = { collection: 'record', view: 'row' };

function isMisindented({ key, value }: Entry, kind: string): boolean {
  const tableKey = TABLE_KEYS[kind];
  return kind !== 'read' && (TOP_KEYS.has(key) || MEMBER_KEYS.has(key)) && !(tableKey && entryOf(value, tableKey));
}

function indentationHelp({ key }: Entry, kind: string, previous: Entry | undefined): string {
  const under = previous
    ? `Indent it under ${quote(previous.key)}`
    : `Put the name of the ${kind} on a line above it, and indent it under that`;
  if (!TOP_KEYS.has(key)) return `${under}.`;
  return key === 'emits' || key === 'sends'
    ? `${under}, or move it to the left margin if it is the capability's.`
    : 'Move it to the left margin.';
}

/**
 * A key at the wrong indentation throws off everything around it. That is one mistake,
 * so those entries are left out, and their words go to `unread`.
 */
export function readDeclarations(
  findings: Findings,
  block: Entry | undefined,
  kind: string,
  unread?: Set<string>,
): readonly Entry[] {
  let entries = readEntries(findings, block?.value, quote(block?.key ?? ''));
  const slip = entries.findIndex((entry) => isMisindented(entry, kind));
  const stray = entries[slip];
  if (stray) {
    const message = `${quote(stray.key)} is a key, but stands where the name of a ${kind} belongs`;
    findings.add(rules.indentation.at(stray.at, { message, help: indentationHelp(stray, kind, entries[slip - 1]) }));
    const sound = Math.max(0, slip - 1);
    for (const { key, value } of entries.slice(sound))
      for (const word of wordsOf(`${key} ${sourceOf(value.at)}`)) unread?.add(word);
    entries = entries.slice(0, sound);
  }
  const form = kind === 'read' || kind in TABLE_KEYS ? WORD : PASCAL;
  return entries.filter((entry) => {
    const help = entry.key.includes(':') ? slipOf(entry) : undefined;
    if (help) findings.add(rules.badName.at(entry.at, { message: `${quote(entry.key)} is read as one name`, help }));
    else checkName(findings, { name: entry.key, at: entry.at }, kind, form);
    return !help;
  });
}
