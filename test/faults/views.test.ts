import { randomBytes } from 'node:crypto';
import { expect, it } from 'vitest';
import { describePostgres } from '../support/postgres.js';
import { MOMENTS } from './support/proxy.js';
import { rig } from './support/rig.js';
import { range } from './support/until.js';

const rows = (changes: Record<string, number>) => ({
  result: { rows: Object.entries(changes).map(([key, count]) => ({ key, changes: count })) },
});

describePostgres('a view', () => {
  it.each(['Latest', 'LatestAsItStands'])(
    'is whole for %s when a rebuild comes between check and read',
    async (query) => {
      const { open } = rig();
      const [reader, operator] = [await open(), await open()];
      for (const key of ['a', 'b', 'a']) await reader.run('Add', { key });
      await reader.drain();
      const readerPaused = reader.pause('page', /latest/);
      const answer = reader.ask(query);
      const read = await readerPaused;
      const emptied = operator.pause('readLog');
      const rebuilding = operator.rebuild('latest');
      const replay = await emptied;
      read();
      expect(await answer).toMatchObject(rows({ a: 2, b: 1 }));
      replay();
      await rebuilding;
      expect(await operator.ask('Latest')).toMatchObject(rows({ a: 2, b: 1 }));
    },
  );

  it('takes nothing from a projection that was decided before a rebuild', async () => {
    const { open } = rig();
    const [one, operator] = [await open(), await open()];
    await one.run('Add', { key: 'b' });
    await one.drain();
    await one.run('Add');
    const paused = one.pause('commit', /"changes"/);
    const answer = one.ask('Latest');
    const commit = await paused;
    const emptied = operator.pause('readLog');
    const rebuilding = operator.rebuild('latest');
    const replay = await emptied;
    commit();
    expect(await answer).toMatchObject(rows({ a: 1, b: 1 }));
    replay();
    await rebuilding;
  });

  it.each(MOMENTS)('takes a fact once when cut %s its COMMIT', async (moment) => {
    const { open, proxy } = rig();
    const wire = await proxy();
    const one = await open({ postgres: { url: wire.url } });
    await one.run('Add');
    await Promise.all([one.drain(), wire.cut(moment, /COMMIT\0/)]);
    expect(await one.ask('Latest')).toMatchObject(rows({ a: 1 }));
  });

  it('shows a query what another process committed while an earlier query was under way', async () => {
    const { open } = rig();
    const [reader, writer] = [await open(), await open()];
    let later: Promise<unknown> | undefined;
    reader.wrap('sequence', async (proceed) => {
      const head = await proceed();
      if (!later) {
        await writer.run('Add');
        later = reader.ask('Latest');
      }
      return head;
    });
    await reader.ask('Latest');
    expect(await later).toMatchObject(rows({ a: 1 }));
  });

  it('holds every earlier fact for a page that is read in delivery', async () => {
    const { open } = rig();
    const reaction = `reactions:
  Changed: { needs: { key: string }, reads: { page: { view: latest, order: [text], limit: 100 } } }
views:`;
    const seen: number[] = [];
    const Changed = ({ state }, d) => {
      if (state.page) seen.push(state.page.items.length);
      return d.accept({});
    };
    const one = await open({ edits: [['views:', reaction]], handlers: { Changed } });
    await Promise.all(range(3).map((at) => one.run('Add', { key: `key${at}` })));
    // The consumer's turn comes before the view's own.
    const { delivery, services, presence } = one.engine;
    await delivery.consumers.get('cells')?.step(await services.head(), presence.lastSeen);
    expect(seen).toEqual([3, 3, 3]);
  });

  it('goes on past a text that overflows its index, on a rebuild too', async () => {
    const one = await rig().open();
    await one.run('Put', { key: 'long', text: randomBytes(6000).toString('base64') });
    await one.run('Put');
    expect(await one.ask('Latest')).toMatchObject({ code: 'view-incomplete' });
    const [letter] = await one.deadLetters.list();
    expect(letter).toMatchObject({ view: 'latest', code: 'store-rejected' });
    expect(await one.deadLetters.retry(letter.id)).toMatchObject({ code: 'store-rejected' });
    expect(await one.ask('Latest')).toMatchObject({ code: 'view-incomplete' });
    expect((await one.status()).views).toEqual([{ name: 'latest', lag: 0, incomplete: true }]);
    expect(await one.deadLetters.list()).toHaveLength(1);
  });
});
