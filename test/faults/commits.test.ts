import { expect, it } from 'vitest';
import { OWN } from '../../runtime/stores/own-tables.js';
import { describePostgres, sql } from '../support/postgres.js';
import { MOMENTS } from './support/proxy.js';
import { rig } from './support/rig.js';
import { until } from './support/until.js';

describePostgres('an atomic commit', () => {
  it('leaves none of its five effects when the last step fails', async () => {
    const { open, onInsert, count } = rig();
    const one = await open();
    await one.run('Put', { key: 'b', n: 7 });
    await onInsert('atlas$outbox', `RAISE 'the disk is full' USING ERRCODE = '53100'`);
    expect(await one.run('Everything', {}, 'id')).toMatchObject({ code: 'store-failed' });
    expect([await one.n('a'), await one.n('b')]).toEqual([undefined, 7]);
    expect([await count('atlas$timers'), await count('atlas$receipts')]).toEqual([0, 0]);
    await one.drain();
    expect(await one.said()).toEqual(['b=7']);
  });

  it.each(MOMENTS)('leaves all effects or none when cut %s the commit', async (moment) => {
    const { open, proxy } = rig();
    const wire = await proxy();
    const one = await open({ postgres: { url: wire.url } });
    await one.run('Put', { key: 'b', n: 7 });
    const [outcome] = await Promise.all([one.run('Everything'), wire.cut(moment, /"remove"/)]);
    expect(outcome).toMatchObject({ code: 'store-failed' });
    await one.drain();
    expect([await one.n('a'), await one.n('b'), await one.said()]).toEqual(
      moment === 'after' ? [1, undefined, ['b=7', 'a=1', 'sent', 'timer']] : [undefined, 7, ['b=7']],
    );
  });
});

describePostgres('a checked read', () => {
  it('of a written record is checked at commit', async () => {
    const { open, overlap } = rig();
    const [one, two] = [await open(), await open()];
    await one.run('Add');
    const outcomes = await overlap(
      () => one.run('Add', { text: 'slow' }),
      () => two.run('Add'),
    );
    expect(outcomes).toMatchObject([{ result: { n: 2 } }, { result: { n: 3 } }]);
  });

  it('of a record that is only read waits for its writer', async () => {
    const { open, overlap } = rig();
    const [one, two] = [await open(), await open()];
    await one.run('Put', { key: 'b', n: 1 });
    await overlap(
      () => one.run('Put', { key: 'b', n: 2, text: 'slow' }),
      () => two.run('Copy'),
    );
    expect(await one.n('a')).toBe(2);
  });

  it('of a foreign record is checked too', async () => {
    const { open } = rig();
    const [one, two] = [await open(), await open()];
    await one.run('Add', { key: 'watched' });
    const paused = two.pause('commit', /watched=/);
    const watching = two.run('Watch', { text: '' });
    const resume = await paused;
    await one.run('Add', { key: 'watched' });
    resume();
    await watching;
    expect(await one.said()).toEqual(['watched=2']);
  });

  it('of two absent keys allows no write skew', async () => {
    const { open, overlap } = rig();
    const [one, two] = [await open(), await open()];
    const outcomes = await overlap(
      () => one.run('Claim', { text: 'slow' }),
      () => two.run('Claim', { key: 'b', other: 'a' }),
    );
    expect(outcomes).toMatchObject([{ ok: true }, { code: 'taken' }]);
  });

  it('of an absent key keeps others from creating it until the commit', async () => {
    const { open, overlap } = rig();
    const [one, two] = [await open(), await open()];
    const [, seenAfterwards] = await overlap(
      () => one.run('Copy', { text: 'slow' }),
      () => two.run('Copy', { key: 'b', other: 'c' }).then(() => two.n('a')),
    );
    expect(seenAfterwards).toBe(-1);
  });

  it('notices a record that was removed and made again', async () => {
    const { open } = rig();
    const [one, two] = [await open(), await open()];
    await one.run('Put', { n: 1 });
    const paused = two.pause('commit', /Changed/);
    const adding = two.run('Add');
    const resume = await paused;
    await one.run('Remove');
    await one.run('Put', { n: 10 });
    resume();
    expect(await adding).toMatchObject({ result: { n: 11 } });
  });

  it('never rejects on a state that did not exist', async () => {
    const { open } = rig();
    const [one, two] = [await open(), await open()];
    const setBoth = (n: number) => Promise.all([one.run('Put', { n, text: 'b' }), one.run('Put', { key: 'b', n })]);
    await setBoth(1);
    const paused = two.pause('load', /"key":"b"/);
    const following = two.run('Follow');
    const resume = await paused;
    await setBoth(2);
    resume();
    expect(await following).toMatchObject({ ok: true });
    expect(await one.n('b')).toBe(3);
  });

  it('answers conflict, and writes nothing, once the attempts are spent', async () => {
    const { open } = rig();
    const [one, two] = [await open(), await open({ retry: { attempts: 1 } })];
    const paused = two.pause('commit', /Changed/);
    const outcome = two.run('Add');
    const resume = await paused;
    await one.run('Add');
    resume();
    expect(await outcome).toMatchObject({ code: 'conflict', params: { attempts: 1 } });
    expect(await one.n('a')).toBe(1);
  });
});

describePostgres('locks', () => {
  it('cover an unread write, so that a record agrees with its last fact', async () => {
    const { open, overlap } = rig();
    const [one, two] = [await open(), await open()];
    await one.run('Put');
    await overlap(
      () => one.run('Put', { n: 1, text: 'slow' }),
      () => two.run('Put', { n: 2 }),
    );
    await one.drain();
    expect([await one.said(), await one.n('a')]).toEqual([['a=0', 'a=1', 'a=2'], 2]);
  });

  it('are taken in one order, and before a place in the outbox', async () => {
    const { open, begin, waiting } = rig();
    const [one, two] = [await open(), await open()];
    await one.run('Both');
    const stranger = await begin(`SELECT FROM $$.cells WHERE key = '$$/a' FOR UPDATE`);
    const copying = one.run('Copy', { key: 'b', other: 'a' });
    await until('the command waits for a', waiting);
    await stranger(`SELECT FROM $$.cells WHERE key = '$$/b' FOR UPDATE NOWAIT`);
    await two.run('Add', { key: 'c' });
    await stranger('COMMIT');
    await copying;
    await one.drain();
    expect(await one.said()).toEqual(['c=1', 'b=1']);
  });

  it.each([
    ['check', ['check']],
    ['remove', ['remove']],
    ['write', ['write']],
    ['every action', ['write', 'check', 'remove', 'touch']],
  ])('on many records are taken in that order too, each as strong as needed: %s', async (_, actions) => {
    const { open, begin, waiting, query, home, url } = rig();
    const { store } = await open();
    const refs = [...'abcdefghijk'].map((key) => ({ table: OWN.ticks, key }));
    const exists = (key: string) => actions.length === 1 || !'bh'.includes(key);
    const made = refs.filter(({ key }) => exists(key));
    await store.commit({ records: made.map((ref) => ({ ...ref, action: 'write', expect: 0, value: 1 })) });
    const stored = await store.load(refs);
    const records = refs.map((ref, at) => ({
      ...ref,
      action: actions[at % actions.length],
      expect: stored[at]?.version ?? 0,
      value: 2,
    }));
    const stranger = await begin(`SELECT FROM $$."atlas$ticks" WHERE key = 'g' FOR UPDATE`);
    const changes = JSON.stringify(records.map(({ key, expect, action, value }) => [key, expect, action, value]));
    const committing = sql(`SELECT ${home}."atlas$ticks$apply"($1, 1, 0, 2)`, [changes], url);
    await until('it waits for g', waiting);
    const free = async (strength: string) =>
      (await query(`SELECT key FROM $$."atlas$ticks" ORDER BY key FOR ${strength} SKIP LOCKED`)).map(({ key }) => key);
    const keys = (list: { key: string }[]) => list.map(({ key }) => key).filter(exists);
    const later = keys(refs.filter(({ key }) => key > 'g'));
    const shared = keys(records.filter(({ key, action }) => key < 'g' && action === 'check'));
    expect([await free('UPDATE'), await free('SHARE')]).toEqual([later, [...shared, ...later]]);
    await stranger('COMMIT');
    await committing;
  });

  it('treat a deadlock as a conflict', async () => {
    const { open, begin, waiting, url } = rig();
    const one = await open({ postgres: { url: `${url}&options=-c deadlock_timeout=300` } });
    await one.run('Both');
    const stranger = await begin(`SET deadlock_timeout = '1h'; SELECT FROM $$.cells WHERE key = '$$/b' FOR UPDATE`);
    const both = one.run('Both');
    await until('the command waits for b', waiting);
    await stranger(`SELECT FROM $$.cells WHERE key = '$$/a' FOR UPDATE; COMMIT`);
    expect(await both).toMatchObject({ ok: true });
    expect([await one.n('a'), await one.n('b')]).toEqual([2, 2]);
  });

  it('take no room in the lock table for each key', async () => {
    const { open, holdSlowCommits, waiting, query, schema } = rig();
    const keys = Array.from({ length: 2000 }, (_, at) => `key${at}`);
    const Put = (_, d) =>
      d.accept({
        write: keys.map((key) => d.write('cells', key, { n: 1 })),
        emit: [d.fact('Changed', { key: 'a', n: 1, text: 'slow' })],
      });
    const one = await open({ handlers: { Put } });
    const release = await holdSlowCommits();
    const putting = one.run('Put');
    await until('the commit is held', waiting);
    const locks = await query('SELECT FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE application_name = $1', [
      schema,
    ]);
    await release();
    expect(locks.length).toBeLessThan(100);
    expect(await putting).toMatchObject({ ok: true });
  });
});
