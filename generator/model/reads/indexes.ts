import { type Filter, type IndexSpec, type Ordering, servingIndex } from '../../../runtime/spec-entry.js';
import { rules } from '../../diagnostics/catalogue.js';
import type { Findings } from '../../diagnostics/findings.js';
import { SPEC_LIMITS } from '../../diagnostics/limits.js';
import { listOf, quote } from '../../diagnostics/wording.js';
import type { Named } from '../../load/nodes.js';
import type { Table } from '../scope.js';
import { spellOrder } from './columns.js';

export function isRange({ is }: Filter): boolean {
  return is !== 'eq' && is !== 'in';
}

function isOptional({ to }: Filter): boolean {
  return 'path' in to && to.optional === true;
}

/** The fields compared for equality in each combination of present and dropped filters, the fullest first. */
function combinations(equalities: readonly Filter[]): string[][] {
  const always = equalities.filter((filter) => !isOptional(filter)).map(({ field }) => field);
  return equalities
    .filter(isOptional)
    .reduce((sets, { field }) => sets.flatMap((set) => [[...set, field], set]), [always])
    .sort((a, b) => b.length - a.length);
}

function missingIndexes(table: Table, equalities: readonly Filter[], order: readonly Ordering[]): IndexSpec[] {
  const { indexes = [], key } = table;
  const missing: IndexSpec[] = [];
  for (const fields of combinations(equalities)) {
    if (servingIndex([...indexes, ...missing], fields, order, key)) continue;
    missing.push([...fields.map((field) => ({ field })), ...order.filter(({ field }) => !fields.includes(field))]);
  }
  return missing;
}

export function checkIndexServes(
  findings: Findings,
  table: Table,
  read: Named,
  where: readonly Filter[],
  order: readonly Ordering[],
): void {
  const equalities = where.filter((filter) => !isRange(filter));
  const [range, ...otherRanges] = new Set(where.filter(isRange).map(({ field }) => field));
  const leading = order.find(
    ({ field }) => !equalities.some((filter) => filter.field === field && !isOptional(filter)),
  );
  if (range !== undefined && otherRanges.length > 0) {
    const message = `no index can serve ranges on both ${listOf([range, ...otherRanges])}`;
    const help =
      'Keep one range in `where`, order by its field, and test the other in the handler. For an overlap, the first match decides:\n  where: { roomId: input.roomId, end: { gt: input.start } }, order: [end], limit: 1\nIt clashes if it starts before `input.end`. A handler that searches a longer page must also handle `next !== null`.';
    findings.report(rules.noIndex, read.at, { message, help });
  } else if (range !== undefined && leading?.field !== range) {
    const message = `no index can serve a range on ${quote(range)} with an order that does not start with it`;
    const reordered = [{ field: range }, ...order.filter(({ field }) => field !== range)];
    findings.report(rules.noIndex, read.at, { message, help: `Write ${quote(`order: ${spellOrder(reordered)}`)}.` });
  } else if (equalities.filter(isOptional).length > SPEC_LIMITS.optionalEqualities) {
    const message = `this page has more than the limit of ${SPEC_LIMITS.optionalEqualities} optional equalities`;
    findings.report(rules.limit, read.at, {
      message,
      help: 'Each combination needs an index. Split it into several queries.',
    });
  } else if (table.indexes) {
    const missing = missingIndexes(table, equalities, order).map(spellOrder);
    if (missing.length === 0) return;
    const because = equalities.some(isOptional) ? ' An optional filter needs an index with it and one without.' : '';
    findings.once(
      `index ${table.kind} ${table.name} ${missing}`,
      rules.noIndex.at(read.at, {
        message: `no index of the ${table.kind} ${quote(table.name)} serves the filter and order of ${quote(read.name)}`,
        help: `Add ${listOf(missing)} to its \`indexes\`.${because}`,
        related: [{ at: table.indexesAt, label: table.indexes.length > 0 ? 'its indexes' : 'it has no indexes' }],
      }),
    );
  }
}
