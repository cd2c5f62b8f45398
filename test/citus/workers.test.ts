// What differs when the session is on one server and the rows are on another.
import pg from 'pg';
import { expect, it, onTestFinished } from 'vitest';
import { type PostgresOptions, postgres } from '../../runtime/index.js';
import { inBase, OWN } from '../../runtime/stores/own-tables.js';
import { mintId } from '../../runtime/support/ids.js';
import { rig } from '../faults/support/rig.js';
import { range, until, watch } from '../faults/support/until.js';
import { open as openOn } from '../runtime/conformance/harness.js';
import { fill } from '../runtime/formats/fill.js';
import { releasedCode } from '../runtime/formats/released.js';
import { notes } from '../runtime/formats/system.js';
import { freshName, sql } from '../support/postgres.js';
import { rooms } from '../support/rooms.js';
import { beginOnWorker, citusUrl, describeCitus, dropAfterwards, moveAway, onCitus, placeOf } from './cluster.js';

function citusRig() {
  return rig(citusUrl, dropAfterwards());
}

function message(type: string) {
  const id = mintId();
  const origin = { sender: 'test', causeId: id, causeType: 'Test', rootId: id, depth: 1 };
  return { id, type, recipient: null, shapeVersion: 1, payload: {}, bytes: 2, at: 5, scheduled: false, ...origin };
}

async function logged(store, topics: string[]) {
  const { head } = await store.sequence();
  const messages = await store.readLog({ topics, after: 0, upTo: head, limit: 10, maxBytes: 1000 });
  return messages.map(({ type }) => type);
}

/** A pool whose sessions report each statement that the coordinator sends to a worker. */
function watchedPool() {
  const sent: string[] = [];
  const pool = new pg.Pool({ connectionString: citusUrl, options: '-c citus.log_remote_commands=on' });
  pool.on('connect', (client) => client.on('notice', ({ message }) => sent.push(message)));
  onTestFinished(() => pool.end());
  return { pool, sent };
}

/** A base and one other partition, which lie apart. */
async function onTwoWorkers(settings: PostgresOptions) {
  const schema = dropAfterwards();
  const store = postgres({ ...settings, schema });
  onTestFinished(store.retain());
  const source = store.partition(1);
  for (const one of [store, source]) await one.open(true);
  await moveAway(`${schema}$p1`, schema);
  return { store, source, schema };
}

describeCitus("Citus's workers", () => {
  it('get as many statements for 400 changes as for 8', async () => {
    const { pool, sent } = watchedPool();
    const { store } = await citusRig().open({ postgres: { pool } });
    const actions = ['write', 'check', 'remove', 'touch'];
    async function trips(count: number) {
      const refs = range(count).map((at) => ({ table: OWN.ticks, key: `${count}-${at}` }));
      const made = refs.slice(count / 2).map((ref) => ({ ...ref, action: 'write', expect: 0, value: 1 }));
      await store.commit({ records: made });
      const records = (await store.load(refs)).map((stored, at) => {
        return { ...refs[at], action: actions[at % 4], expect: stored?.version ?? 0, value: 2 };
      });
      sent.length = 0;
      await store.commit({ records, messages: [message('A')] }, { lane: 'background', patience: 5 });
      return sent.length;
    }
    // BEGIN, entering the schema, three for the table, the outbox and COMMIT.
    expect([await trips(8), await trips(400)]).toEqual([7, 7]);
    // A few changes have a statement each, and a second for an absent key that is only locked.
    expect([await trips(1), await trips(4)]).toEqual([5, 9]);
  });

  it("get as many for 400 of a view's rows as for 2", async () => {
    const { pool, sent } = watchedPool();
    const { store } = await citusRig().open({ postgres: { pool } });
    const columns = [{ field: 'key', type: 'text', nullable: false, optional: false }];
    const table = { kind: 'view', name: 'keys', columns, indexes: [], keyField: 'key', rowKey: 'key' };
    await store.prepare([table], true);
    async function trips(count: number) {
      const rows = range(count).map((at) => ({ table, key: `k${at}`, row: at % 2 ? null : { key: `k${at}` } }));
      sent.length = 0;
      await store.commit({ records: [], rows }, { lane: 'background', patience: 5 });
      return sent.length;
    }
    // BEGIN, entering the schema, three for the table, and two phases, as the rows are sent by COPY.
    expect([await trips(2), await trips(400)]).toEqual([7, 7]);
  });

  it('number messages where they lie, with no copy to another server', async () => {
    const { pool, sent } = watchedPool();
    const { store } = await citusRig().open({ postgres: { pool } });
    sent.length = 0;
    // PostgreSQL may plan a function's statements anew after their fifth use.
    for (const round of range(8)) {
      await store.commit({ records: [], messages: range(50).map(() => message('A')) });
      expect((await store.sequence()).head).toBe((round + 1) * 50);
    }
    expect(sent.filter((text) => /COPY|PREPARE TRANSACTION/.test(text))).toEqual([]);
  });

  it('commit in two phases what needs two of them, and otherwise in one', async () => {
    const { pool, sent } = watchedPool();
    const { source } = await onTwoWorkers({ pool });
    const change = (table, key: string, action = 'write') => ({ table, key, action, expect: 0, value: 1 });
    await source.commit({ records: [change(inBase(OWN.ticks), 'read')] });
    const [{ version }] = await source.load([{ table: inBase(OWN.ticks), key: 'read' }]);
    const checked = { ...change(inBase(OWN.ticks), 'read', 'check'), expect: version };
    const forwards = new Map([[0, [message('A')]]]);
    const prepared = [];
    for (const commit of [
      () => source.commit({ records: [change(OWN.ticks, 'alone')] }),
      () => source.commit({ records: [checked, change(OWN.ticks, 'a')] }),
      () => source.commit({ records: [change(inBase(OWN.ticks), 'b'), change(OWN.ticks, 'b')] }),
      () => source.commit({ records: [checked, change(OWN.ticks, 'c')], forwards }),
      () => source.locked([checked], (session) => session.commit({ records: [change(OWN.ticks, 'd')], forwards })),
    ]) {
      sent.length = 0;
      await commit();
      prepared.push(sent.filter((text) => text.includes('PREPARE TRANSACTION')).length);
    }
    expect(prepared).toEqual([0, 2, 2, 2, 2]);
  });

  it('keep a schema until the transactions that have entered it end, as a move leaves their locks behind', async () => {
    const { open, begin, schema } = citusRig();
    await open();
    const session = await begin(`SELECT $$."atlas$enter"('0')`);
    const moving = watch(moveAway(schema));
    const heldUp = `SELECT FROM pg_stat_activity WHERE wait_event = 'advisory' AND query LIKE '%citus_schema_move%'`;
    await until('the move waits or has ended', async () => moving.settled || (await onCitus(heldUp)).length);
    expect(moving.settled).toBe(false);
    await session('COMMIT');
    await moving;
  });

  it('may commit a message after its session has ended, and it is still numbered', async () => {
    const { open, begin, query, schema } = citusRig();
    const { store } = await open();
    async function others() {
      await query(`INSERT INTO $$."atlas$outbox" (weight, messages) SELECT 1, '[]' FROM generate_series(1, 150)`);
      await store.sequence();
    }
    const session = await begin('DELETE FROM $$."atlas$outbox" WHERE false');
    const [{ id }] = (await session(`SELECT nextval('$$."atlas$outbox_id_seq"') AS id`)).rows;
    await others();
    const worker = await beginOnWorker(schema, 'atlas$outbox');
    await worker('INSERT INTO $shard VALUES ($1, 1, $2)', [id, JSON.stringify([message('Slow')])]);
    await session('COMMIT');
    for (const _ of range(4)) await others();
    await worker('COMMIT');
    expect(await logged(store, ['Slow'])).toEqual(['Slow']);
    expect(Number((await query('SELECT low FROM $$."atlas$mark"'))[0].low)).toBeGreaterThan(750);
  });

  it('may do so with a record, and a new rule waits for it', async () => {
    const { open, create, query, schema } = citusRig();
    const old = await open({ registry: rooms({ unique: false }) });
    await old.run('SetUsers', { users: { a: { email: 'x' } } });
    const worker = await beginOnWorker(schema, 'users');
    await worker(`INSERT INTO $shard VALUES ('slow', 1, 1, '{"email":"x"}')`);
    const migration = watch(create({ registry: rooms() }).migrate());
    const polling = `SELECT query_start::text FROM pg_stat_activity WHERE application_name = $1 AND query LIKE '%pg_lock_status%'`;
    const polls = new Set();
    await until('it has waited a while for the writer', async () => {
      for (const row of await query(polling, [schema])) polls.add(row.query_start);
      return migration.settled || polls.size > 5;
    });
    await worker('COMMIT');
    await expect(migration).rejects.toThrow(/"a", "slow"/);
  });

  it('may finish a commit from another partition late, and the next does not overtake it', async () => {
    const { store, source, schema } = await onTwoWorkers({ url: citusUrl });
    const forward = (type: string, use?) =>
      source.commit({ records: [], forwards: new Map([[0, [message(type)]]]) }, use);
    // The first is held on the base's worker, as it would be between the two phases of its commit.
    const worker = await beginOnWorker(schema, 'atlas$outbox');
    await worker('SELECT pg_advisory_xact_lock(hashtext($1), hashtext($2))', [schema, `${schema}$p1`]);
    const [{ id }] = await onCitus(`SELECT nextval('${schema}."atlas$outbox_id_seq"') AS id`);
    await worker('INSERT INTO $shard VALUES ($1, 1, $2)', [id, JSON.stringify([message('First')])]);
    let waits = 0;
    const second = watch(forward('Second', { lane: 'background', onLocked: () => waits++ }));
    await until('the second has waited or finished', () => waits > 0 || second.settled);
    await store.sequence();
    await worker('COMMIT');
    await second;
    expect(await logged(store, ['First', 'Second'])).toEqual(['First', 'Second']);
  });

  it.each([
    ['a record', `SELECT FROM $$.cells WHERE key = 'held' FOR UPDATE`, 'held'],
    ['an absent key', `INSERT INTO $$.cells VALUES ('new', 1, 1, '{"n":1}')`, 'new'],
  ])('hold up only the command that needs %s which is locked there', async (_, statement, key) => {
    const { open, begin } = citusRig();
    const one = await open({ postgres: { timeoutMs: 600_000 } });
    await one.run('Put', { key: 'held' });
    const stranger = await begin(statement);
    const blocked = one.run('Add', { key });
    const others = await Promise.all(range(20).map((at) => one.run('Add', { key: `free${at}` })));
    expect([others.filter(({ ok }) => !ok), blocked.settled]).toEqual([[], false]);
    await stranger('COMMIT');
    expect(await blocked).toMatchObject({ ok: true });
  });

  it('are asked how large a table is, so a large one is indexed without stopping writes', async () => {
    const { open, create, query, begin, schema } = citusRig();
    const old = await open();
    await query(
      `INSERT INTO $$.cells SELECT 'k' || n, 1, 1, jsonb_build_object('n', n) FROM generate_series(1, 40000) n`,
    );
    await query('ANALYZE $$.cells');
    expect(await old.store.estimate({ name: 'cells' })).toBeGreaterThanOrEqual(40_000);
    const stranger = await begin(`UPDATE $$.cells SET version = 2 WHERE key = 'k1'`);
    const migration = create({ edits: [['extra?: json } }', 'extra?: json }, indexes: [[n]] }']] }).migrate();
    const building = `SELECT query FROM pg_stat_activity WHERE application_name = $1 AND query ~ 'CREATE INDEX.*cells'
      AND state = 'active'`;
    const first = await until('the build has begun', async () => (await query(building, [schema]))[0]);
    expect(first.query).toContain('CONCURRENTLY');
    expect(await old.run('Add')).toMatchObject({ ok: true });
    await stranger('COMMIT');
    await migration;
    const { url, shard } = await placeOf(schema, 'cells');
    expect(await sql('SELECT FROM pg_index WHERE indrelid = $1::regclass AND indisvalid', [shard], url)).toHaveLength(
      3,
    );
  });

  it('are refused in place of the coordinator', async () => {
    const { open, create, schema } = citusRig();
    await open();
    const direct = create({ postgres: { url: (await placeOf(schema)).url } });
    await expect(direct.migrate()).rejects.toThrow(/Connect to the coordinator/);
  });

  it.each(['before', 'after'])('take over a schema of storage format 1, %s its upgrade', async (when) => {
    const schema = dropAfterwards(freshName());
    const old = await releasedCode(1);
    const url = `${citusUrl}?options=${encodeURIComponent('-c citus.enable_schema_based_sharding=off')}`;
    await fill(old, () => old.postgres({ url, schema }));
    const { runtime, clock } = openOn(postgres({ url: citusUrl, schema }), notes(false));
    if (when === 'after') await runtime.migrate();
    await onCitus('SELECT citus_schema_distribute($1)', [schema]);
    clock.now += 86_400_000;
    await runtime.drain();
    expect((await runtime.read('notes', 'unnumbered')).marks.sort()).toEqual(['reaction', 'task', 'timer']);
    expect((await placeOf(schema, 'atlas$mark')).node).toBe((await placeOf(schema, 'notes')).node);
  });
});
