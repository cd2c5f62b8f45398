import { describe, expect, it } from 'vitest';
import { registryOf } from '../../support/registry.js';
import { DAY, type MakeStore, open } from './harness.js';

const mail = (settings: string) => `
capability: mail
owns:
  people: { record: { email: sensitive string, state: string } }
sends: { Post: , Note: , GiveUp: }
commands:
  Join:
    access: public
    input: { name: string, email: sensitive string }
    examples: [{ name: joins, input: { name: a, email: b }, expect: { sends: [Post] } }]
  Note: &noting
    access: internal
    input: { name: string }
    reads: { person: { from: people, key: input.name } }
    examples: [{ name: notes, input: { name: a }, expect: { writes: [people/a] } }]
  GiveUp: *noting
tasks:
  Post: { input: { name: string }, reads: { person: { from: people, key: input.name } }, ${settings} }
`;

async function openMail(makeStore: MakeStore, settings: string, Post, options = {}) {
  const noting =
    (word) =>
    ({ input, state: { person } }, d) =>
      d.accept({ write: [d.write('people', input.name, { ...person, state: person.state + word })] });
  const Join = ({ input: { name, email } }, d) =>
    d.accept({ write: [d.write('people', name, { email, state: '' })], send: [d.send('Post', { name })] });
  const handlers = { commands: { Join, Note: noting('sent'), GiveUp: noting('given up') } };
  const system = open(await makeStore(), registryOf({ spec: mail(settings), handlers, tasks: { Post } }), options);
  const join = (name = 'ada') => system.send('Join', { name, email: `${name}@example.com` });
  const state = async (name = 'ada') => (await system.runtime.read('people', name)).state;
  const later = () => {
    system.clock.now += DAY / 24;
    return system.runtime.drain();
  };
  return { ...system, join, state, later };
}

const done = ({ input }, t) => t.done({ send: [t.send('Note', input)] });

export function tasks(makeStore: MakeStore) {
  describe('tasks', () => {
    it.each(['unknown-command', 'store-rejected', 'effects-invalid', 'record-unreadable'])(
      "does not take a task's own code %s for the runtime's",
      async (code) => {
        const told = await openMail(makeStore, 'onFailure: GiveUp', (_context, t) => t.fail(code));
        await told.join();
        await told.runtime.drain();
        expect(await told.state()).toBe('given up');

        let runs = 0;
        const { runtime, join, store } = await openMail(
          makeStore,
          'attempts: 3',
          (_context, t) => ++runs && t.fail(code),
        );
        await join();
        await runtime.drain();
        await open(store, runtime.registry).runtime.drain();
        expect([runs, await runtime.deadLetters.list()]).toMatchObject([1, [{ code }]]);
      },
    );

    it('tries again after a backoff, with the same id, and ends once', async () => {
      const attempts = [];
      const { runtime, join, state, later, logs, traces } = await openMail(makeStore, 'attempts: 5', (context, t) => {
        attempts.push([context.id, context.attempt]);
        if (context.attempt < 3) throw new Error(`${context.state.person.email} bounced`);
        return done(context, t);
      });
      await join();
      await runtime.drain();
      await runtime.drain();
      expect([attempts.length, (await runtime.status()).tasks]).toEqual([1, 1]);
      for (let round = 0; round < 4; round++) await later();
      expect(attempts).toEqual([1, 2, 3].map((attempt) => [attempts[0][0], attempt]));
      expect([await state(), (await runtime.status()).tasks]).toEqual(['sent', 0]);
      expect(logs[0].details.reason).toBe('task-failed: Post threw: [redacted] bounced');
      expect(JSON.stringify([logs, traces])).not.toContain('example.com');
    });

    it('sends onFailure once the attempts are used up, or at once after t.fail', async () => {
      let runs = 0;
      const { join, state, later } = await openMail(
        makeStore,
        'attempts: 2, onFailure: GiveUp',
        async ({ input }, t) => {
          runs++;
          if (input.name === 'bob') return t.fail('no-such-address');
          throw new Error('down');
        },
      );
      await Promise.all([join('ada'), join('bob')]);
      for (let round = 0; round < 4; round++) await later();
      expect([runs, await state('ada'), await state('bob')]).toEqual([3, 'given up', 'given up']);
    });

    it('leaves a dead letter without onFailure, and a retry has all its attempts again', async () => {
      let broken = true;
      const { runtime, join, state } = await openMail(makeStore, 'attempts: 1', (context, t) =>
        broken ? t.fail('bounced') : done(context, t),
      );
      await join();
      await runtime.drain();
      const [letter] = await runtime.deadLetters.list();
      expect(letter).toMatchObject({ kind: 'task', type: 'Post', code: 'bounced', payload: { name: 'ada' } });
      broken = false;
      await runtime.deadLetters.retry(letter.id);
      await runtime.drain();
      expect([await state(), await runtime.deadLetters.list()]).toEqual(['sent', []]);
    });

    it('aborts an attempt at its timeout, and drops what it returns after that', async () => {
      const { runtime, join, state } = await openMail(
        makeStore,
        'attempts: 1, timeout: 20ms, onFailure: GiveUp',
        async (context, t) => {
          await new Promise((resolve) => context.signal.addEventListener('abort', resolve));
          return done(context, t);
        },
      );
      await join();
      await runtime.drain();
      expect(await state()).toBe('given up');
    });

    it('runs so many at once and no more, and holds up no consumer', async () => {
      let release;
      const gate = new Promise((resolve) => {
        release = resolve;
      });
      let [running, most] = [0, 0];
      const slow = async (context, t) => {
        most = Math.max(most, ++running);
        if (context.input.name !== 'quick') await gate;
        running--;
        return done(context, t);
      };
      const { runtime, join, state, traced } = await openMail(makeStore, 'attempts: 1', slow, { taskConcurrency: 3 });
      await runtime.start();
      for (const name of ['a', 'b', 'quick']) await join(name);
      await traced(({ type }) => type === 'Note');
      for (const name of ['c', 'd', 'e']) await join(name);
      await runtime.drain();
      expect([await state('quick'), await state('a'), (await runtime.status()).tasks]).toEqual(['sent', '', 5]);
      release();
      await traced(({ type }) => type === 'Note', 6);
      expect(most).toBeLessThanOrEqual(3);
    });
  });
}
