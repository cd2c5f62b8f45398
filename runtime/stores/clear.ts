import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { sortKey } from './page-order.js';
import type { Condition, RecordChange, Session } from './store.js';
import type { Table } from './table.js';

const AT_ONCE = 5000;

/** Removes the rows whose keys are within `bounds`, some thousands in each commit. Each commit also has the `checks`. */
export async function* clearRows(
  session: Session,
  table: Table,
  bounds: readonly Condition[],
  checks: readonly RecordChange[] = [],
): AsyncGenerator<void> {
  const field = table.keyField;
  for (let where = bounds; ; await yieldToEventLoop()) {
    const query = { table, where, order: [{ field }], limit: 1 };
    if ((await session.page(query)).rows.length === 0) return;
    const [next] = (await session.page({ ...query, offset: AT_ONCE })).rows;
    const [value = null] = next ? sortKey(query, next) : [];
    await session.commit({
      records: checks,
      clear: { table, where: next ? [...where, { field, is: 'lt', value }] : where },
    });
    if (next) where = [...bounds, { field, is: 'gte', value }];
    yield;
  }
}
