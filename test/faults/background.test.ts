import { once } from 'node:events';
import pg from 'pg';
import { expect, it } from 'vitest';
import { describePostgres, postgresUrl } from '../support/postgres.js';
import { rig } from './support/rig.js';
import { signal, until, watch } from './support/until.js';

describePostgres('waking other processes', () => {
  it('happens outside the commit, which NOTIFY would make wait for every other', async () => {
    const { open, begin, schema } = rig();
    const one = await open();
    const listener = new pg.Client(postgresUrl);
    await listener.connect();
    await listener.query(`LISTEN "${schema}$work"`);
    const heard = once(listener, 'notification');
    const { notify } = one.store;
    const withheld: string[] = [];
    one.store.notify = (subject) => withheld.push(subject);
    await one.run('Add');
    await begin(`NOTIFY "${schema}$work", 'first'; COMMIT`);
    expect(await heard).toMatchObject([{ payload: 'first' }]);
    const [[{ payload }]] = await Promise.all([once(listener, 'notification'), notify(withheld[0])]);
    expect(payload).toBe('log');
    await listener.end();
  });

  it('falls back on polling when LISTEN is half-open, and then listens again', async () => {
    const { open, proxy, query, schema } = rig();
    const wire = await proxy();
    const [listener, writer] = [await open({ postgres: { url: wire.url } }), await open()];
    await Promise.all([wire.silenceAfter(/LISTEN/), listener.start()]);
    await listener.status();
    await writer.run('Add');
    const listening = async () =>
      (await query(`SELECT FROM pg_stat_activity WHERE application_name = $1 AND query LIKE 'LISTEN%'`, [schema]))
        .length;
    await until('it is delivered', async () => (await writer.said()).length > 0);
    await until('another connection listens', async () => (await listening()) > 1);
    expect(await writer.said()).toEqual(['a=1']);
  });
});

describePostgres('stop', () => {
  it('lets commands, delivery and tasks finish before it closes the pool', async () => {
    const { open, holdSlowCommits, waiting, query, schema } = rig();
    const [begun, finish] = [signal(), signal()];
    const Work = async (_, t) => {
      begun.raise();
      await finish.raised;
      return t.done();
    };
    const one = await open({ handlers: { Work }, postgres: { timeoutMs: 60_000 } });
    await one.start();
    await one.run('Order');
    await begun.raised;
    const deliveryPaused = one.pause('commit', /"b=1"/);
    await one.run('Add', { key: 'b' });
    const deliver = await deliveryPaused;
    const release = await holdSlowCommits();
    const slow = one.run('Add', { text: 'slow' });
    await until('the slow commit is held', waiting);
    const behind = one.run('Add');
    const stopped = watch(one.stop());
    expect(await one.run('Add')).toMatchObject({ code: 'store-failed' });
    await release();
    expect([await slow, await behind]).toMatchObject([{ ok: true }, { ok: true }]);
    deliver();
    await until('the reaction has committed', () => one.traces.some(({ kind }) => kind === 'reaction'));
    await query('SELECT');
    expect(stopped.settled).toBe(false);
    finish.raise();
    await stopped;
    const left = await query(`SELECT (SELECT count(*)::int FROM $$."atlas$tasks") AS tasks, value FROM $$.said`);
    expect([left, one.logs]).toEqual([[{ tasks: 0, value: { lines: ['b=1'] } }], []]);
    const sessions = () => query('SELECT FROM pg_stat_activity WHERE application_name = $1', [schema]);
    await until('its connections are closed', async () => (await sessions()).length === 0, 8000);
  });
});
