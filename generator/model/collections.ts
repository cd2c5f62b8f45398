import { rules } from '../diagnostics/catalogue.js';
import { quote } from '../diagnostics/wording.js';
import type { Entry } from '../load/nodes.js';
import { readName } from '../load/readers.js';
import { Member } from './declarations.js';
import { COLLECTION } from './language/members.js';
import type { Collection } from './model.js';
import { checkName, WORD } from './names.js';
import { readIndexes } from './reads/columns.js';
import type { CapabilityScope } from './scope.js';
import { readUnique } from './unique.js';

const MISPLACED = { key: 'A collection declares no key: each read and write gives one.' };

const NULLABLE_RECORD = {
  message: 'a record cannot be null',
  help: 'A read already gives null where there is no record. Remove the mark.',
};

/** Fields written straight under the collection are one mistake, not one each. */
function withoutLooseFields({ findings }: CapabilityScope, entry: Entry): Entry {
  const fields = entry.value.kind === 'map' ? entry.value.entries : [];
  const isField = ({ key, value }: Entry): boolean =>
    (key === 'intent' || !Object.hasOwn(COLLECTION, key)) && value.kind === 'scalar';
  if (fields.length < 2 || fields.some(({ key }) => key === 'record') || fields.filter(isField).length < 2)
    return entry;
  const owner = `the collection ${quote(entry.key)}`;
  findings.report(rules.missingKey, entry.at, { key: 'record', owner, help: COLLECTION.record.required });
  return { ...entry, value: { kind: 'broken', at: entry.at } };
}

export function readCollection(scope: CapabilityScope, entry: Entry): Collection {
  const { findings, links } = scope;
  const member = new Member(scope, withoutLooseFields(scope, entry), 'collection', COLLECTION, MISPLACED);
  const { name, at } = member.head;
  const record = scope.shapes.read(member.get('record'), ({ nullable }) => (nullable ? NULLABLE_RECORD : undefined));
  const table = { kind: 'collection', name, at, shape: record } as const;
  const indexes = member.whole ? readIndexes(findings, table, member.get('indexes')) : undefined;
  const unique = member.whole ? readUnique(findings, table, member.get('unique')) : undefined;
  scope.uniqueCodes.push(...(unique ?? []).map(({ or }) => or));
  scope.collections.set(name, { ...table, indexes: indexes?.indexes, indexesAt: member.entry('indexes')?.at ?? at });

  const former = readName(findings, member.get('renamedFrom'), '`renamedFrom`');
  if (former) {
    checkName(findings, former, 'collection', WORD);
    links.formerNames.push({ ...former, kind: 'collection' });
  }
  return {
    ...member.head,
    record,
    ...(unique?.length && { unique }),
    hasSoundUnique: unique !== undefined,
    ...(indexes ?? { indexes: [] }),
    ...(former && { renamedFrom: former.name }),
    upgrades: [],
  };
}
