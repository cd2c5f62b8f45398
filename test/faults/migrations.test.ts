import { expect, it } from 'vitest';
import { describePostgres, freshDatabase } from '../support/postgres.js';
import { rig } from './support/rig.js';
import { range, until, watch } from './support/until.js';

const INDEXED = { edits: [['extra?: json } }', 'extra?: json }, indexes: [[n]] }']] as [string, string][] };

/** A database of its own, since a concurrent index build waits for every older transaction in it. */
async function largeCollection() {
  const tools = rig(await freshDatabase());
  const old = await tools.open();
  await tools.query(`INSERT INTO $$.cells SELECT 'key' || n, nextval('$$."atlas$versions"'), 1, jsonb_build_object('n', n)
    FROM generate_series(1, 40000) n`);
  // An unfinished write holds the build at its start, for as long as the test likes.
  const writer = await tools.begin(`UPDATE $$.cells SET value = value WHERE key = 'key1'`);
  const indexes = async () =>
    (
      await tools.query(`SELECT indisvalid FROM pg_index WHERE indrelid = '$$.cells'::regclass AND NOT indisprimary`)
    ).map(({ indisvalid }) => indisvalid);
  return { ...tools, old, writer, indexes };
}

describePostgres('migrating', () => {
  it('succeeds for all of many simultaneous first starts', async () => {
    const { create } = rig();
    const starters = range(8).map(() => create({ postgres: { timeoutMs: 60_000 } }));
    await Promise.all(starters.map((starter) => starter.migrate()));
    for (const starter of starters) await starter.run('Add');
    await starters[0].drain();
    expect(await starters[0].said()).toEqual(range(8).map((at) => `a=${at + 1}`));
  });

  it('prunes the indexes of earlier releases, and none that was added by hand', async () => {
    const { open, query } = rig();
    await (await open({ edits: [['extra?: json } }', 'extra?: json }, indexes: [[n]] }']] })).stop();
    await query('CREATE INDEX mine ON $$.cells (version)');
    const dropped: string[] = [];
    await (await open()).migrate({ prune: true, onPruned: ({ indexes }) => dropped.push(...indexes) });
    expect(dropped).toEqual(Array(2).fill(expect.stringMatching(/^cells\$index_/)));
    const left = await query(`SELECT FROM pg_index WHERE indrelid = '$$.cells'::regclass`);
    expect(left).toHaveLength(2);
  });

  it('builds an index on a large collection from many processes at once, while writers go on', async () => {
    const { create, old, writer, waiting, indexes } = await largeCollection();
    const migrating = watch(Promise.all(range(4).map(() => create(INDEXED).migrate())));
    await until('the build has begun', async () => (await waiting()) && (await indexes()).length > 0);
    for (const at of range(5)) expect(await old.run('Add', { key: `key${at + 2}` })).toMatchObject({ ok: true });
    expect(migrating.settled).toBe(false);
    await writer('COMMIT');
    for (let at = 0; !migrating.settled && at < 10_000; at++) expect(await old.run('Add')).toMatchObject({ ok: true });
    await migrating;
    expect(await indexes()).toEqual([true, true]);
  });

  it('answers a first command in time during a long build, and mends a build that was interrupted', async () => {
    const { create, writer, waiting, indexes, query, schema } = await largeCollection();
    const one = create({ ...INDEXED, postgres: { timeoutMs: 1000 } });
    await until('the build has begun', async () => {
      expect(await one.run('Add')).toMatchObject({ code: 'store-failed' });
      return waiting();
    });
    await query(
      `SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE application_name = $1 AND wait_event_type = 'Lock'`,
      [schema],
    );
    await writer('COMMIT');
    expect(await indexes()).toEqual([false]);
    await create(INDEXED).migrate();
    expect(await indexes()).toEqual([true, true]);
  });

  it('is not held up for good by a migrator that went silent with the lock', async () => {
    const { create, proxy } = rig();
    const wire = await proxy();
    const lost = create({ postgres: { url: wire.url, timeoutMs: 500 } });
    const silenced = watch(wire.silenceAfter(/pg_try_advisory/));
    await until('it has the lock', () => lost.ready().then(() => silenced.settled));
    const other = create();
    await other.migrate();
    expect(await other.run('Add')).toMatchObject({ ok: true });
  });

  it('is not held up for good by its own connection going silent', async () => {
    const { create, proxy } = rig();
    const wire = await proxy();
    const one = create({ postgres: { url: wire.url, timeoutMs: 500 } });
    const silenced = watch(wire.silenceAfter(/CREATE SEQUENCE/));
    await until('a command is accepted', async () => (await one.run('Add', {}, 'id')).ok, 30_000);
    expect(silenced.settled).toBe(true);
  });
});
