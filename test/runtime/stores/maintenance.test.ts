import pg from 'pg';
import { expect, it, onTestFinished, vi } from 'vitest';
import { maintain } from '../../../runtime/stores/postgres/pg-maintenance.js';
import { signal } from '../../faults/support/until.js';
import { describePostgres, freshName, postgresUrl } from '../../support/postgres.js';

describePostgres('a migration', () => {
  it('gives its first statement the whole time limit, however long the process has run', async () => {
    const timeoutMs = 600_000;
    const now = performance.now.bind(performance);
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => now() + timeoutMs);
    const [guard, worker] = [new pg.Client(postgresUrl), new pg.Client(postgresUrl)];
    onTestFinished(async () => {
      clock.mockRestore();
      await Promise.all([guard.end(), worker.end()]);
    });

    // The statement is held back until the guard has twice found that the server is not running it.
    const [ask, send] = [guard.query.bind(guard), worker.query.bind(worker)];
    const missedTwice = signal();
    let looks = 0;
    guard.query = (query) => {
      if (query.text.includes('track_activities') && ++looks === 3) missedTwice.raise();
      return ask(query);
    };
    worker.query = (query) => missedTwice.raised.then(() => send(query));

    const settings = { pool: new pg.Pool(), guard, worker, lock: freshName(), timeoutMs, overseer: undefined };
    expect(await maintain(settings, (connection) => connection.query(`SELECT 'done'`, []))).toEqual([['done']]);
  });
});
