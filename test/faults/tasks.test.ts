import { expect, it } from 'vitest';
import { StoreFailed } from '../../runtime/stores/errors.js';
import { describePostgres } from '../support/postgres.js';
import { startChild } from './support/child.js';
import { placement } from './support/placement.js';
import { MOMENTS } from './support/proxy.js';
import { DAY_MS, rig } from './support/rig.js';
import { signal, until } from './support/until.js';

/** A task that ends when the test says so, whatever its signal says. */
function heldTask() {
  const [begun, finish] = [signal<{ id: string; signal: AbortSignal }>(), signal()];
  const Work = async (context, t) => {
    begun.raise(context);
    await finish.raised;
    return t.done({ send: [t.send('Say', { text: 'late' })] });
  };
  return { handlers: { Work }, begun: begun.raised, finish: finish.raise };
}

const daysLater = (days: number) => () => Date.now() + days * DAY_MS;

describePostgres('a task', () => {
  it('that finishes after it timed out and onFailure was sent changes nothing', async () => {
    const { handlers, begun, finish } = heldTask();
    const one = await rig().open({ handlers, task: 'attempts: 1, timeout: 1s' });
    await one.run('Order', { text: 'x' });
    await one.drain();
    expect((await begun).signal.aborted).toBe(true);
    finish();
    await one.drain();
    expect(await one.said()).toEqual(['gave up x']);
  });

  it.each([
    ['gave it up', 'attempts: 1', 'gave up x'],
    ['did it', 'attempts: 2', 'did x'],
  ])('ends once when its lease lapsed and another process %s', async (_, task, ending) => {
    const { open } = rig();
    const { handlers, begun, finish } = heldTask();
    const [slow, other] = [await open({ handlers, task }), await open({ task, clock: daysLater(1) })];
    await slow.run('Order', { text: 'x' });
    const draining = slow.drain();
    await begun;
    await other.drain();
    finish();
    await draining;
    expect(await other.said()).toEqual([ending]);
  });

  it('is claimed by one of two processes that race', async () => {
    const { open } = rig();
    let runs = 0;
    const handlers = { Work: async (_, t) => ++runs && t.done() };
    const [one, two] = [await open({ handlers }), await open({ handlers })];
    await one.run('Order');
    const paused = one.pause('commit', /"attempts":1/);
    const draining = one.drain();
    const resume = await paused;
    await two.drain();
    resume();
    await draining;
    expect(runs).toBe(1);
  });

  it('with a concurrency of 1 is not started beside another by a process that races', async () => {
    const { open } = rig();
    const { handlers, begun, finish } = heldTask();
    const task = 'concurrency: 1';
    const [one, two] = [await open({ task }), await open({ task, handlers })];
    await one.run('Order', { text: 'first' });
    const paused = one.pause('commit', /"attempts":1/);
    const draining = one.drain();
    const resume = await paused;
    // A clock that is behind puts this task ahead of the first, so the two processes claim different ones.
    const behind = await open({ task, clock: daysLater(-1) });
    behind.part().tasks.startDue = async () => Infinity;
    await behind.run('Order', { text: 'second' });
    await behind.drain();
    const other = two.drain();
    await begun;
    resume();
    await draining;
    const said = await one.said();
    finish();
    await other;
    expect([said, await one.said()]).toEqual([[], ['late', 'late']]);
  });

  it('that kills its process uses up an attempt, and keeps its id', async () => {
    const { open, url, schema } = rig();
    await (await open()).run('Order', { text: 'x' });
    const attempts = [];
    for (const days of [1, 2]) {
      const child = startChild(new URL('support/dying-task.ts', import.meta.url), {
        url,
        schema,
        placement,
        now: daysLater(days)(),
      });
      attempts.push(await child.spoke);
      expect(await child.exited).toMatchObject({ signal: 'SIGKILL' });
    }
    expect(attempts).toEqual([1, 2].map((attempt) => ({ id: attempts[0].id, attempt })));
    const survivor = await open({ clock: daysLater(3) });
    await survivor.drain();
    expect(await survivor.said()).toEqual(['gave up x']);
  });

  it.each(MOMENTS)('ends once when cut %s the commit of its result', async (moment) => {
    const { open, proxy } = rig();
    const wire = await proxy();
    const one = await open({ postgres: { url: wire.url } });
    await one.run('Order', { text: 'x' });
    await Promise.all([one.drain(), wire.cut(moment, /did x/)]);
    await (await open({ clock: daysLater(1) })).drain();
    expect(await one.said()).toEqual(['did x']);
  });

  it('runs though the answer to its only claim was lost', async () => {
    const { open, proxy } = rig();
    const wire = await proxy();
    const task = 'attempts: 1';
    const one = await open({ task, postgres: { url: wire.url } });
    await one.run('Order', { text: 'x' });
    await Promise.all([one.drain(), wire.cut('after', /"attempts":1/)]);
    await (await open({ task, clock: daysLater(1) })).drain();
    expect(await one.said()).toEqual(['did x']);
  });

  it('whose result cannot be stored fails drain, though a quicker one ended first', async () => {
    const quickHasEnded = signal();
    const Work = async ({ input }, t) => {
      if (input.text === 'slow') await quickHasEnded.raised;
      return t.done({ send: [t.send('Say', input)] });
    };
    const one = await rig().open({ handlers: { Work } });
    one.wrap('commit', (proceed, changes) => {
      const said = /"type":"Say".*?"text":"(\w+)"/.exec(JSON.stringify(changes))?.[1];
      return said === 'slow' ? Promise.reject(new StoreFailed('silent', true)) : proceed();
    });
    one.wrap('readLog', async (proceed) => {
      const messages = await proceed();
      if (JSON.stringify(messages).includes('"Say"')) quickHasEnded.raise();
      return messages;
    });
    for (const text of ['quick', 'slow']) await one.run('Order', { text });
    await expect(one.drain()).rejects.toThrow('silent');
  });

  it('that is slow holds up no consumer', async () => {
    const { handlers, begun, finish } = heldTask();
    const one = await rig().open({ handlers, taskConcurrency: 1 });
    await one.start();
    await one.run('Order');
    await begun;
    await Promise.all([one.run('Order'), one.run('Add')]);
    const isDelivered = async () => (await one.said()).includes('a=1') && (await one.status()).tasks === 2;
    await until('later messages are delivered', isDelivered).finally(finish);
    await until('both have ended', async () => (await one.said()).length === 3);
    expect(await one.said()).toEqual(['a=1', 'late', 'late']);
  });
});
