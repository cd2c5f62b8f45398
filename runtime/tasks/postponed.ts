// A clock that ran ahead leaves leases, backoffs and permits that would last until the time that it showed.
import { isAhead, type Services } from '../services/services.js';
import { OWN, type Wait } from '../stores/own-tables.js';
import { scan } from '../stores/scan.js';
import type { Stored } from '../stores/store.js';
import type { RecordTable } from '../stores/table.js';
import { commitUnlessChanged } from '../transaction/retry.js';
import { BETWEEN_ATTEMPTS, LEASE_MARGIN_MS } from './ending.js';
import type { TaskQueue } from './queue.js';

/** Starts each wait that began in the future again from now. `longestMs` stands in where its beginning was not kept. */
async function restart(
  services: Services,
  table: RecordTable,
  rows: readonly Stored<Wait>[],
  longestMs = 0,
): Promise<number> {
  const now = services.clock();
  const records = rows.flatMap(({ key, version, value }) => {
    const { dueAt, since = dueAt - longestMs } = value;
    if (!isAhead(services, since)) return [];
    const restarted = { ...value, since: now, dueAt: now + dueAt - since };
    return [{ table, key, expect: version, action: 'write', value: restarted } as const];
  });
  return (await commitUnlessChanged(services.store, records)) ? records.length : 0;
}

/** A task that is due within the longest backoff is left as it is, so that those which simply wait are not read. */
export async function bringBackPostponed(services: Services, queue: TaskQueue, types: Iterable<string>): Promise<void> {
  const { store, catalog } = services;
  let tasks = 0;
  for (const type of types) {
    const spec = catalog.recipients.get(type)?.task;
    if (!spec) continue;
    const longestMs = Math.max(BETWEEN_ATTEMPTS.maxMs, spec.timeoutMs + LEASE_MARGIN_MS);
    for await (const rows of queue.later(type, services.clock() + BETWEEN_ATTEMPTS.maxMs))
      tasks += await restart(services, OWN.tasks, rows, longestMs);
    if (spec.concurrency === undefined) continue;
    for await (const rows of scan(store, OWN.permits, { where: { field: 'type', is: 'eq', value: type } }))
      await restart(services, OWN.permits, rows);
  }
  const message = 'a clock that ran ahead had put tasks off, and they were brought back';
  if (tasks > 0) services.log({ level: 'warn', message, details: { tasks } });
}
