import { expect, it } from 'vitest';
import { describePostgres, freshDatabase, postgresUrl, sql } from '../support/postgres.js';
import { rig } from './support/rig.js';
import { range, until } from './support/until.js';

function outbox(database = postgresUrl) {
  const all = rig(database);
  return {
    ...all,
    /** The rows that so many commits would leave. */
    commits: (count: number) =>
      all.query(
        `INSERT INTO $$."atlas$outbox" (weight, messages) SELECT 1, rpad('[]', 400) FROM generate_series(1, ${count})`,
      ),
    mark: async () => Number((await all.query('SELECT low FROM $$."atlas$mark"'))[0].low),
  };
}

describePostgres('the low-water mark of the outbox', () => {
  it.each([
    ['a snapshot', 'SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT FROM $$."atlas$outbox"'],
    ['a transaction that has written', 'SELECT pg_current_xact_id()'],
  ])('keeps a look at the log cheap while %s stays open', async (_, statements) => {
    const { open, begin, commits } = outbox();
    const runtime = await open();
    await begin(statements);
    const session = await begin('COMMIT');
    async function buffers() {
      await session('SELECT FROM $$."atlas$sequence"(2)');
      const { rows } = await session('EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) SELECT FROM $$."atlas$sequence"(2)');
      const { Plan } = rows[0]['QUERY PLAN'][0];
      return Plan['Shared Hit Blocks'] + Plan['Shared Read Blocks'];
    }
    for (const count of [12_000, ...range(50).map(() => 110)]) {
      await commits(count);
      await runtime.store.sequence();
    }
    await runtime.run('Add');
    await runtime.drain();
    expect(await runtime.said()).toEqual(['a=1']);
    expect(await buffers()).toBeLessThan(20);
  });

  it.each(['read committed', 'repeatable read'])('waits for a slow commit, under %s', async (isolation) => {
    const database = await freshDatabase();
    await sql(
      `ALTER DATABASE ${new URL(database).pathname.slice(1)} SET default_transaction_isolation = '${isolation}'`,
    );
    const { open, commits, mark, holdSlowCommits, waiting } = outbox(database);
    const [writer, reader] = [await open(), await open()];
    const release = await holdSlowCommits();
    const slow = writer.run('Add', { key: 'slow' });
    await until('the slow commit is held', waiting);
    for (const _ of range(4)) {
      await commits(150);
      await reader.store.sequence();
    }
    await release();
    await slow;
    await reader.drain();
    expect(await reader.said()).toEqual(['slow=1']);
    expect(await mark()).toBeGreaterThan(600);
  });

  it('is not moved by a sequencer whose snapshot is older than a commit that has ended', async () => {
    const { open, begin, commits } = outbox();
    const runtime = await open();
    await commits(150);
    const session = await begin('SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT');
    await runtime.run('Add');
    await session('SELECT FROM $$."atlas$sequence"(2); COMMIT').catch(() => session('ROLLBACK'));
    await runtime.drain();
    expect(await runtime.said()).toEqual(['a=1']);
  });

  it('moves on though some commit is always under way', async () => {
    const { open, begin, commits, mark } = outbox();
    const runtime = await open();
    const write = () => begin(`SELECT $$."atlas$append"(1, '[]', 2)`);
    let earlier = await write();
    for (const _ of range(6)) {
      const later = await write();
      await earlier('COMMIT');
      earlier = later;
      await commits(150);
      await runtime.store.sequence();
    }
    expect(await mark()).toBeGreaterThan(600);
  });

  it('hides nothing after a move that copied the rows and left the sequence behind', async () => {
    const [from, to] = [outbox(), outbox()];
    const [source, target] = [await from.open(), await to.open()];
    await from.commits(150);
    await source.store.sequence();
    await to.query(`INSERT INTO $$."atlas$mark" SELECT * FROM ${from.home}."atlas$mark"`);
    // The sequence passes the copied mark before anyone looks.
    await target.run('Add');
    await to.commits(200);
    await target.drain();
    expect(await target.said()).toEqual(['a=1']);
  });

  it.each([
    ['restarted', 'ALTER SEQUENCE $$."atlas$outbox_id_seq" RESTART', false],
    ['set back', `SELECT setval('$$."atlas$outbox_id_seq"', 1)`, true],
  ])('hides nothing after the sequence is %s', async (_, statement, looks) => {
    const { open, query, commits } = outbox();
    const runtime = await open();
    await commits(150);
    await runtime.store.sequence();
    await query(statement);
    if (looks) await runtime.store.sequence();
    await runtime.run('Add');
    await commits(200);
    await runtime.drain();
    expect(await runtime.said()).toEqual(['a=1']);
  });
});
