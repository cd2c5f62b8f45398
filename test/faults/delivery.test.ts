import { expect, it } from 'vitest';
import { describePostgres } from '../support/postgres.js';
import { say } from './support/lab.js';
import { MOMENTS } from './support/proxy.js';
import { rig } from './support/rig.js';
import { range, until } from './support/until.js';

describePostgres('delivery', () => {
  it('does not skip a slow commit that later ones overtake', async () => {
    const { open, holdSlowCommits, waiting } = rig();
    const [one, two] = [await open(), await open()];
    const release = await holdSlowCommits();
    const slow = one.run('Add', { text: 'slow' });
    await until('the slow commit is held', waiting);
    await two.run('Add', { key: 'b' });
    await two.drain();
    expect(await two.said()).toEqual(['b=1']);
    await release();
    await slow;
    await two.drain();
    expect(await two.said()).toEqual(['b=1', 'a=1']);
  });

  it('is not held up by an unrelated transaction that stays open', async () => {
    const { open, begin } = rig();
    const one = await open();
    await begin('CREATE TABLE $$.unrelated AS SELECT 1');
    await one.run('Everything');
    await one.drain();
    expect(await one.said()).toEqual(['a=1', 'sent', 'timer']);
  });

  it.each(['read\\ committed', 'serializable'])(
    'numbers the log without a gap or a repeat when two processes do so at once (%s)',
    async (isolation) => {
      const { open, overlap, query, url } = rig();
      const postgres = { url: `${url}&options=${encodeURIComponent(`-c default_transaction_isolation=${isolation}`)}` };
      const [one, two] = [await open({ postgres }), await open({ postgres })];
      await one.run('Add', { text: 'slow' });
      const [, later] = await overlap(
        () => one.store.sequence(),
        () => two.run('Add').then(() => two.store.sequence()),
        'atlas$log',
      );
      expect(later).toMatchObject({ head: 2 });
      expect(await query(`SELECT position::int, payload -> 'n' AS n FROM $$."atlas$log" ORDER BY 1`)).toEqual([
        { position: 1, n: 1 },
        { position: 2, n: 2 },
      ]);
    },
  );

  it('applies a message once when two processes have both decided it', async () => {
    const { open } = rig();
    // It writes no record, so only the cursor stands between the two.
    const handlers = { Changed: (_, d) => d.accept({ send: [d.send('Say', { text: 'a=1' })] }) };
    const [one, two] = [await open({ handlers }), await open({ handlers })];
    await one.run('Add');
    const paused = one.pause('commit', /"a=1"/);
    const draining = one.drain();
    const resume = await paused;
    await two.drain();
    resume();
    await draining;
    expect(await one.said()).toEqual(['a=1']);
  });

  it.each(MOMENTS)('applies a message once when cut %s its commit', async (moment) => {
    const { open, proxy } = rig();
    const wire = await proxy();
    const one = await open({ postgres: { url: wire.url } });
    await one.run('Add');
    await Promise.all([one.drain(), wire.cut(moment, /"a=1"/)]);
    expect(await one.said()).toEqual(['a=1']);
    expect(await one.deadLetters.list()).toEqual([]);
  });

  it('acts as SYSTEM, only after the commit, and passes a rejection', async () => {
    const { open, holdSlowCommits, waiting } = rig();
    const Changed = ({ fact, state, actor }, d) =>
      fact.n === 1 ? d.reject('not-interested') : say(state, d, actor.id);
    const one = await open({ handlers: { Changed } });
    const release = await holdSlowCommits();
    const adding = Promise.all([one.run('Add', { text: 'slow' }), one.run('Add')]);
    await until('the commit is held', waiting);
    await one.drain();
    expect(one.traces).toEqual([]);
    await release();
    await adding;
    await one.drain();
    expect(one.traces.filter(({ kind }) => kind === 'reaction')).toMatchObject([
      { outcome: 'ignored', code: 'not-interested' },
      { outcome: 'accepted' },
    ]);
    expect([await one.said(), one.logs, await one.deadLetters.list()]).toEqual([['system'], [], []]);
  });

  it('gets through beside a record that changes before every unlocked commit', async () => {
    const { open } = rig();
    const [writer, consumer] = [await open(), await open()];
    await writer.run('Add');
    let spoiled = 0;
    consumer.wrap('commit', async (proceed, commit) => {
      if (JSON.stringify(commit).includes('"a=1"') && ++spoiled <= 20) await writer.run('Both', { key: 'watched' });
      return proceed();
    });
    await consumer.drain();
    expect([await consumer.said(), spoiled]).toEqual([['a=1'], 1]);
  });

  it('outlasts more conflicts than a command may meet', async () => {
    const { open, onInsert, query } = rig();
    const one = await open({ retry: { attempts: 2, baseMs: 0, maxMs: 0 } });
    await query('CREATE SEQUENCE $$.tries');
    await onInsert('said', `IF nextval('$$.tries') < 30 THEN RAISE 'again' USING ERRCODE = '40001'; END IF`);
    await one.run('Add');
    await one.drain();
    expect([await one.said(), await one.deadLetters.list()]).toEqual([['a=1'], []]);
  });
});

describePostgres('a message that cannot succeed', () => {
  const Changed = ({ fact, state }, d) => {
    if (fact.text === 'poison') throw new Error('half a pair \ud800 and a NUL \0');
    return say(state, d, `${fact.key}=${fact.n}`);
  };

  it('becomes a dead letter though its error holds a NUL, and its neighbours go on', async () => {
    const one = await rig().open({ handlers: { Changed } });
    for (const text of ['', 'poison', '']) await one.run('Add', { text });
    await one.drain();
    expect(await one.said()).toEqual(['a=1', 'a=3']);
    expect(await one.deadLetters.list()).toMatchObject([{ code: 'decide-failed', payload: { n: 2 } }]);
  });

  it('is found in its batch when only the database refuses it', async () => {
    const { open, query } = rig();
    const one = await open();
    await query(`ALTER TABLE $$.said ADD CHECK (1 / (value::text NOT LIKE '%a=3%')::int = 1)`);
    await Promise.all(range(5).map(() => one.run('Add')));
    await one.drain();
    expect(await one.said()).toEqual(['a=1', 'a=2', 'a=4', 'a=5']);
    expect(await one.deadLetters.list()).toMatchObject([{ code: 'store-rejected', payload: { n: 3 } }]);
  });

  it('ends an endless chain at maxDepth, and a retry starts from depth 0', async () => {
    const Say = ({ input, state }, d) => say(state, d, 'again', { send: [d.send('Say', input)] });
    const one = await rig().open({ handlers: { Say }, maxDepth: 3 });
    await one.run('Remind', { at: '2020-01-01T00:00:00Z' });
    await one.drain();
    const [letter] = await one.deadLetters.list();
    expect([letter.code, (await one.said()).length]).toEqual(['depth-exceeded', 3]);
    await one.deadLetters.retry(letter.id);
    await one.drain();
    expect(await one.said()).toHaveLength(7);
  });

  it('is applied once when two operators retry it at once', async () => {
    const { open } = rig();
    const [broken, one, two] = [await open({ handlers: { Changed } }), await open(), await open()];
    await broken.run('Add', { text: 'poison' });
    await broken.drain();
    const [{ id }] = await broken.deadLetters.list();
    const paused = one.pause('commit', /"a=1"/);
    const slower = one.deadLetters.retry(id);
    const resume = await paused;
    expect(await two.deadLetters.retry(id)).toMatchObject({ ok: true });
    resume();
    expect(await slower).toMatchObject({ code: 'unknown-dead-letter' });
    expect(await one.said()).toEqual(['a=1']);
  });
});
