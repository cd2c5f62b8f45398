import pg from 'pg';
import { expect, it } from 'vitest';
import { StoreFailed } from '../../runtime/stores/errors.js';
import type { Commit } from '../../runtime/stores/store.js';
import { describePostgres } from '../support/postgres.js';
import { rig } from './support/rig.js';
import { range, until, watch } from './support/until.js';

const TIMEOUT_MS = 1000;

describePostgres('with the database', () => {
  it.each([
    ['away', 'goAway', /./],
    ['silent', 'silence', new RegExp(`did not answer within ${TIMEOUT_MS} ms`)],
  ] as const)('%s, callers get store-failed and the process recovers by itself', async (_, fault, reason) => {
    const { open, create, proxy } = rig();
    const wire = await proxy();
    const other = await open();
    const one = create({ postgres: { url: wire.url, timeoutMs: TIMEOUT_MS, poolSize: 2 } });
    await until('it delivers', () => one.start().then(one.ready, () => false));
    wire[fault]();
    await other.run('Add');
    // Far more callers than connections: a timeout for each in turn would outlast the test.
    const outcomes = await Promise.all(range(1000).map((at) => (at % 2 ? one.run('Add') : one.ask('Latest'))));
    for (const outcome of outcomes)
      expect(outcome).toMatchObject({ code: 'store-failed', reason: expect.stringMatching(reason) });
    expect(await one.ready()).toBe(false);
    await until('the outage is logged', () => one.logs.length > 0);
    wire.mend();
    await until('it delivers unprompted', async () => (await other.said()).length > 0);
    await until('a command is accepted', async () => (await one.run('Add', {}, 'id')).ok);
    await until('both are delivered', async () => (await other.said()).length > 1);
    expect([await other.said(), await other.deadLetters.list()]).toEqual([['a=1', 'a=2'], []]);
  });

  it.each(['goAway', 'silence'] as const)('lost from the start (%s), a later use still migrates', async (fault) => {
    const { create, proxy } = rig();
    const wire = await proxy();
    wire[fault]();
    const one = create({ postgres: { url: wire.url, timeoutMs: TIMEOUT_MS } });
    expect(await one.run('Add')).toMatchObject({ code: 'store-failed' });
    wire.mend();
    await until('a command is accepted', async () => (await one.run('Add', {}, 'id')).ok);
  });

  it('silent, stop still ends', async () => {
    const { create, proxy } = rig();
    const wire = await proxy();
    const one = create({ postgres: { url: wire.url, timeoutMs: TIMEOUT_MS / 2 } });
    await until('it delivers', () => one.start().then(one.ready, () => false));
    wire.silence();
    const [outcome] = await Promise.all([one.run('Add'), one.stop()]);
    expect(outcome).toMatchObject({ code: 'store-failed' });
  });

  it.each(['timers', 'messages'])('too slow for a whole run of %s, delivery takes shorter ones', async (what) => {
    const Say = ({ input }, d) => d.accept({ write: [d.write('said', input.text, { lines: [] })] });
    const { open, count } = rig();
    const one = await open({ handlers: { Say } });
    await Promise.all(range(300).map((at) => one.run('Remind', { text: `${at}`, at: '2020-01-01T00:00:00Z' })));
    const slowTable = what === 'timers' ? 'atlas$timers' : 'said';
    one.wrap('commit', async (proceed, commit) => {
      const { length } = (commit as Commit).records.filter(({ table }) => table.name === slowTable);
      if (length > 260) throw new StoreFailed('the database did not answer', true);
      return proceed();
    });
    await one.start();
    await until('all are delivered', async () => (await count('said')) >= 300, 30_000);
    expect(await one.status()).toMatchObject({ timers: 0, deadLetters: 0 });
  });

  it('locked, the statements that were given up on do not pile up on the server', async () => {
    const { create, begin, waiting } = rig();
    const one = create({ postgres: { timeoutMs: TIMEOUT_MS } });
    await until('it has started', () => one.ready());
    await begin('LOCK TABLE $$.cells');
    const reads = await Promise.allSettled(range(5).map(() => one.n('a')));
    expect(reads).toMatchObject(range(5).map(() => ({ status: 'rejected' })));
    await until('no abandoned statement holds a connection', async () => (await waiting()) === 0, 15_000);
  });
});

// vitest fails the run on an `error` event that nobody listens to.
describePostgres('a connection', () => {
  it.each(['its own pool', "the caller's pool"])('that is ended while idle in %s kills nothing', async (whose) => {
    const { open, query, url, schema } = rig();
    const pool = whose === 'its own pool' ? undefined : new pg.Pool({ connectionString: url });
    const one = await open({ postgres: { pool } });
    await one.start();
    await Promise.all(range(5).map(() => one.n('a')));
    const end = 'SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE application_name = $1';
    expect((await query(end, [schema])).length).toBeGreaterThan(1);
    await until('a command is accepted', async () => (await one.run('Add', {}, 'id')).ok);
    await one.stop();
    await pool?.end();
  });

  it('that is ended while checked out, between two statements, kills nothing', async () => {
    const { open, query, schema } = rig();
    const one = await open();
    const locked = one.store.locked([], async (session) => {
      await query(
        `SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
         WHERE application_name = $1 AND state = 'idle in transaction'`,
        [schema],
      );
      await session.commit({ records: [] });
    });
    await expect(locked).rejects.toThrow(/connection/i);
    expect(await one.run('Add')).toMatchObject({ ok: true });
  });

  it('that is ended as soon as it is ready kills nothing', async () => {
    const { create, proxy } = rig();
    const wire = await proxy();
    const one = create({ postgres: { url: wire.url } });
    const [, outcome] = await Promise.all([wire.endAtOnce(), one.run('Add')]);
    expect(outcome).toMatchObject({ code: 'store-failed' });
    expect(await one.run('Add')).toMatchObject({ result: { n: 1 } });
  });

  it('that goes silent in a transaction loses its locks', async () => {
    const { open, create, proxy } = rig();
    const wire = await proxy();
    const other = await open();
    const one = create({ postgres: { url: wire.url, timeoutMs: TIMEOUT_MS } });
    await until('it has started', () => one.ready());
    const { table } = one.engine.services.catalog.collection('cells');
    const silenced = watch(wire.silenceAfter(/"a",0,"lock"/));
    await until('it has given up on a lock that it was granted', async () => {
      await expect(one.store.locked([{ table, key: 'a' }], async () => {})).rejects.toThrow(/did not answer/);
      return silenced.settled;
    });
    expect(await other.run('Add')).toMatchObject({ ok: true });
  });
});
