import { describe, expect, it } from 'vitest';
import { registryOf } from '../../support/registry.js';
import { DAY, type MakeStore, open, START } from './harness.js';

const bank = (onRejected: string, missed: string) => `
capability: bank
fixtures:
  any: &any { input: { cents: { $type: int, $default: 0 } }, examples: [{ name: runs, input: {}, expect: { emits: [] } }] }
owns: { credits: { record: { cents: int }, unique: [{ fields: [cents], or: twice }] } }
emits: { Paid: { cents: int } }
sends: { Credit: , Refund: , Mail: }
${onRejected && `onRejected: { Credit: ${onRejected} }`}
commands:
  Pay: { <<: *any, access: public, emits: [Paid], sends: [Credit, Mail], schedules: [Credit] }
  Credit: { <<: *any, access: internal, rejects: [closed] }
  Refund: { <<: *any, access: internal }
  Tick: { <<: *any, access: internal, input: {}, every: { cron: '0 * * * *'${missed} } }
reactions:
  Paid: { needs: { cents: int }, rejects: [dull], examples: [{ name: runs, fact: { cents: 1 }, expect: { rejects: dull } }] }
views:
  payments: { row: { cents: int }, key: cents, on: { Paid: { needs: { cents: int }, key: fact.cents } } }
tasks:
  Mail: { input: {}, sends: [] }
`;

const iso = (time: number) => new Date(time).toISOString();

export function senders(makeStore: MakeStore) {
  async function system(onRejected = '', missed = '', repeats = false) {
    const seen: Record<string, { cents?: number; id: string; at: string; rootId: string; by: string | null }[]> = {};
    const noting = (name, decide) => (context, d) => {
      seen[name] = [...(seen[name] ?? []), { ...context.input, ...context.meta }];
      return decide(context, d);
    };
    const state = { isOpen: false };
    const commands = {
      Pay: noting('Pay', ({ input }, d) =>
        d.accept({
          emit: [d.fact('Paid', input)],
          send: [d.send('Credit', input), d.send('Mail', {})],
          schedule: [d.schedule('Credit', { cents: 0 }, iso(START + 1000))],
        }),
      ),
      Credit: noting('Credit', ({ input }, d) => {
        if (repeats && input.cents > 0)
          return d.accept({ write: ['a', 'b'].map((key) => d.write('credits', key, input)) });
        return state.isOpen ? d.accept() : d.reject('closed', { since: 1 });
      }),
      Refund: noting('Refund', (_context, d) => d.accept()),
      Tick: noting('Tick', (_context, d) => d.accept()),
    };
    const handlers = {
      commands,
      reactions: { Paid: noting('Paid', (_context, d) => d.reject('dull')) },
      views: { payments: { Paid: noting('payments', ({ fact }) => fact) } },
    };
    const tasks = { Mail: noting('Mail', (_context, t) => t.done()) };
    const process = open(await makeStore(), registryOf({ spec: bank(onRejected, missed), handlers, tasks }));
    const { id } = await process.send('Pay', { cents: 5 });
    const credit = async () => (await process.runtime.trace(id)).children.find(({ kind }) => kind === 'command');
    const waiting = await credit();
    process.clock.now += 5000;
    await process.runtime.drain();
    return { ...process, seen, state, id, credit, waiting };
  }

  describe('a sent command that is rejected', () => {
    it('is a dead letter until it is accepted, unlike a reaction or a timer', async () => {
      const { runtime, state, credit, waiting } = await system();
      const letters = await runtime.deadLetters.list();
      expect(letters).toMatchObject([
        {
          type: 'Credit',
          code: 'closed',
          payload: { cents: 5 },
          reason: expect.stringMatching(/"since":1.*onRejected/),
        },
      ]);
      expect([waiting, await credit()]).toMatchObject([
        { outcome: 'waiting' },
        { outcome: 'dead-letter', code: 'closed' },
      ]);
      expect((await runtime.deadLetters.retry(letters[0].id)).code).toBe('closed');
      state.isOpen = true;
      expect((await runtime.deadLetters.retry(letters[0].id)).ok).toBe(true);
      expect(await credit()).toMatchObject({ outcome: 'accepted' });
    });

    it.each([
      ['Refund', [{ cents: 5, by: 'ada' }]],
      ['ignore', []],
    ])('follows onRejected: %s, and its trace shows it', async (next, refunds) => {
      const { runtime, seen, credit } = await system(next);
      expect([seen.Refund ?? [], await runtime.deadLetters.list()]).toMatchObject([refunds, []]);
      expect(await credit()).toMatchObject({
        outcome: 'rejected',
        code: 'closed',
        children: refunds.map(() => ({ type: 'Refund' })),
      });
    });

    it.each([
      ['Refund', [{ cents: 5 }], []],
      ['ignore', [], [{ type: 'Credit', code: 'twice' }]],
    ])(
      'for a repeated unique value is made up for or a dead letter, with onRejected: %s',
      async (next, ...expected) => {
        const { runtime, seen } = await system(next, '', true);
        expect([seen.Refund ?? [], await runtime.deadLetters.list()]).toMatchObject(expected);
      },
    );
  });

  describe('meta', () => {
    it('says who began the chain, and when each message was decided or due', async () => {
      const { seen, id } = await system('ignore');
      const origin = { rootId: id, by: 'ada', at: iso(START) };
      expect(seen).toMatchObject({
        Pay: [{ ...origin, id }],
        Paid: [origin],
        payments: [{ ...origin, id: seen.Paid[0].id }],
        Mail: [origin],
        Credit: [origin, { ...origin, at: iso(START + 1000) }],
      });
    });

    it('refuses an actor whose id the log could not hold', async () => {
      const { runtime } = await system('ignore');
      const outcome = await runtime.dispatch('Pay', {}, { actor: { id: 'a\0', roles: [] } });
      expect(outcome.reason).toMatch(/^store-rejected: the actor's id holds a NUL/);
    });

    it.each([
      ['', 1],
      [', missed: each', 600],
    ])('gives a tick its own time and no actor, with%s', async (missed, count) => {
      const { runtime, seen, clock } = await system('ignore', missed);
      clock.now += 25 * DAY;
      await runtime.drain();
      expect(seen.Tick).toMatchObject(
        Array.from({ length: count }, (_, at) => ({ by: null, at: iso(START + (at + 1) * 3_600_000) })),
      );
    });
  });
}
