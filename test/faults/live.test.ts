import { expect, it, onTestFinished, vi } from 'vitest';
import { StoreFailed } from '../../runtime/stores/errors.js';
import { NOTICE_TOPIC, NOTICES_KEPT_MS, pruneNotices } from '../../runtime/transaction/notices.js';
import { board } from '../support/board.js';
import { startCluster } from '../support/cluster.js';
import { describePostgres, postgresUrl } from '../support/postgres.js';
import { commit, watching } from '../support/watching.js';
import { startChild } from './support/child.js';
import { pgbouncer, startPgBouncer } from './support/pgbouncer.js';
import { rig } from './support/rig.js';
import { range, signal, until } from './support/until.js';

const registry = board();

async function pair(database = postgresUrl, postgres = {}) {
  const tools = rig(database);
  const [writer, watcher] = [await tools.open({ registry }), await tools.open({ registry, postgres })];
  const put = (key: string, text: string) => commit(writer, 'Put', { key, text });
  return { ...tools, writer, watcher, put };
}

async function writeAndDie(url: string, schema: string, text: string) {
  const child = startChild(new URL('support/dying-writer.ts', import.meta.url), { url, schema, text });
  expect(await child.exited).toEqual({ signal: 'SIGKILL', stderr: '' });
}

describePostgres('a live query', () => {
  it('follows another process, which dies right after its commit', async () => {
    const { watcher, url, schema } = await pair();
    const card = watching(watcher, 'Card', 'a');
    expect(await card.next()).toBe('no-card');
    const [found] = await Promise.all([card.next(), writeAndDie(url, schema, 'last words')]);
    expect(found).toBe('last words');
  });

  // Without PgBouncer, pgbouncer.test.ts says so, and fails under CI.
  it.skipIf(!pgbouncer)('follows another process through PgBouncer, which passes no hint', async () => {
    const { url, end } = await startPgBouncer(postgresUrl);
    onTestFinished(end);
    const { watcher, schema, put } = await pair(postgresUrl, { url });
    const card = watching(watcher, 'Card', 'a');
    await card.next();
    await writeAndDie(url, schema, 'pooled');
    expect(await card.next()).toBe('pooled');
    await put('a', 'direct');
    expect(await card.next()).toBe('direct');
  });

  it.each(['fast', 'immediate'] as const)('goes on across a restart of the database (%s)', async (mode) => {
    const cluster = await startCluster({ fsync: 'off' });
    onTestFinished(cluster.destroy);
    const { watcher, writer, put } = await pair(cluster.url);
    const [card, posts] = [watching(watcher, 'Card', 'a'), watching(watcher, 'Posts', 'todo')];
    await Promise.all([card.next(), posts.next()]);
    const updates = Promise.all([card.until('after'), posts.until(['after'])]);
    await cluster.shutDown(mode);
    await until('the outage is logged', () => watcher.logs.length > 0);
    await cluster.start();
    await until('the writer is back', writer.ready);
    await put('a', 'after');
    await commit(writer, 'Post', { key: 'a', text: 'after' });
    await updates;
  });

  it('shows the earlier answer again when the database has gone back in time', async () => {
    const { watcher, put, query } = await pair();
    const card = watching(watcher, 'Card', 'a');
    await card.next();
    await put('a', 'lost');
    expect(await card.next()).toBe('lost');
    await query('DELETE FROM $$.cards; DELETE FROM $$."atlas$log"');
    expect(await card.next()).toBe('no-card');
  });

  it('misses no commit between its read and the end of its run', async () => {
    const { watcher, put } = await pair();
    const witness = watching(watcher, 'Cards');
    await witness.next();
    const [read, resumed] = [signal(), signal()];
    watcher.wrap('load', async (proceed, refs) => {
      const found = await proceed();
      if (!JSON.stringify(refs).includes('racing')) return found;
      read.raise();
      return resumed.raised.then(() => found);
    });
    const card = watching(watcher, 'Card', 'racing');
    const first = card.next();
    await read.raised;
    await put('racing', 'won');
    expect(await witness.next()).toEqual(['won']);
    resumed.raise();
    expect([await first, await card.next()]).toEqual(['no-card', 'won']);
  });

  it('misses no commit that is overtaken by a later one', async () => {
    const { watcher, open, put, holdSlowCommits, waiting } = await pair();
    const other = await open({ registry });
    const cards = watching(watcher, 'Cards');
    await cards.next();
    const release = await holdSlowCommits('cards');
    const slow = commit(other, 'Put', { key: 'a', text: 'slow' });
    await until('the slow commit is held', waiting);
    await put('b', 'quick');
    expect(await cards.next()).toEqual(['quick']);
    await release().then(() => slow);
    expect(await cards.next()).toEqual(['slow', 'quick']);
  });

  it('misses no commit whose notice was pruned while the process stood still', async () => {
    const { watcher, writer, put, query } = await pair();
    const card = watching(watcher, 'Card', 'a');
    await card.next();
    const resume = await watcher.pause('sequence');
    await put('a', 'unseen');
    await put('b', 'the last message stays');
    await writer.ready();
    expect(await pruneNotices(writer.store, Date.now())).toBe(0);
    expect(await pruneNotices(writer.store, Date.now() + NOTICES_KEPT_MS + 5000)).toBeGreaterThan(0);
    expect(await query('SELECT FROM $$."atlas$log" WHERE topic = $1', [NOTICE_TOPIC])).toHaveLength(1);
    const now = performance.now.bind(performance);
    const later = vi.spyOn(performance, 'now').mockImplementation(() => now() + NOTICES_KEPT_MS);
    // The clock must not go back under a runtime that still waits by it.
    onTestFinished(() => watcher.stop().then(() => later.mockRestore()));
    resume();
    expect(await card.next()).toBe('unseen');
  });

  it('tries a failed run again by itself, and does not show the failure', async () => {
    const { watcher, put } = await pair();
    const card = watching(watcher, 'Card', 'a');
    await card.next();
    let failures = 2;
    watcher.wrap('load', (proceed, refs) =>
      JSON.stringify(refs).includes('cards') && failures-- > 0 ? Promise.reject(new StoreFailed('cut')) : proceed(),
    );
    await put('a', 'at last');
    expect([await card.next(), failures]).toEqual(['at last', -1]);
  });

  it('that is stuck, with hundreds like it, holds up no command, no query and no other live query', async () => {
    const { watcher, put } = await pair();
    const crowd = range(300).map(() => watching(watcher, 'Card', 'hot'));
    const other = watching(watcher, 'Own', '', { actor: { id: 'ada', roles: [] } });
    await Promise.all([...crowd, other].map(({ next }) => next()));
    const resumed = signal();
    let stuck = 0;
    watcher.wrap('load', (proceed, refs) =>
      JSON.stringify(refs).includes('"hot"') && ++stuck ? resumed.raised.then(proceed) : proceed(),
    );
    const updates = Promise.all(crowd.map((one) => one.until('3')));
    try {
      for (const text of ['1', '2', '3']) await put('hot', text);
      await until('they are stuck', () => stuck > 0);
      await commit(watcher, 'Put', { key: 'ada', text: 'served' });
      expect(await watcher.query('Card', { key: 'ada' }, { actor: null })).toMatchObject({ ok: true });
      expect([await other.next(), stuck]).toEqual(['served', 2]);
    } finally {
      resumed.raise();
    }
    await updates;
    // Three commits cost each of those that waited one run.
    expect(stuck).toBeLessThan(2 * crowd.length);
  });
});
