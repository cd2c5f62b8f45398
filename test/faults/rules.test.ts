import { describe, expect, it } from 'vitest';
import { describePostgres } from '../support/postgres.js';
import { rooms, type Variant } from '../support/rooms.js';
import { rig } from './support/rig.js';
import { range, until, watch } from './support/until.js';

type Call = [type: string, input: object];

const slot = (key: string, from: number, to: number, room = 'r') => ({ key, room, from, to });
const user = (key: string, email: string | null): Call => ['SetUsers', { users: { [key]: email && { email } } }];
const codeOf = (outcome) => (outcome.ok ? (outcome.result?.key ?? 'ok') : outcome.code);

/** The first call has decided, and is about to commit, when the second commits. It must then decide again. */
const RACES: [name: string, before: Call[], first: Call, second: Call, outcome: string][] = [
  ['an insert in its range', [], ['Book', slot('a', 0, 9)], ['Book', slot('b', 5, 6)], 'taken'],
  ['an unread insert', [], ['Book', slot('a', 0, 9)], ['Place', slot('b', 5, 6)], 'taken'],
  [
    'a move into its range',
    [['Place', slot('b', 20, 21)]],
    ['Book', slot('a', 0, 9)],
    ['Place', slot('b', 5, 6)],
    'taken',
  ],
  [
    'a move into its prefix',
    [['Place', slot('b', 5, 6, 's')]],
    ['Book', slot('a', 0, 9)],
    ['Place', slot('b', 5, 6)],
    'taken',
  ],
  [
    'an insert that reaches its limit',
    [
      ['Place', slot('x', 0, 1)],
      ['Place', slot('y', 1, 2)],
    ],
    ['BookIfFree', slot('a', 2, 3)],
    ['BookIfFree', slot('b', 3, 4)],
    'full',
  ],
  ...(['a move out of its prefix', 'a removal'] as const).map((name): (typeof RACES)[number] => [
    name,
    range(3).map((at) => ['Place', slot(`k${at}`, at, at + 1)]),
    ['TakeFirst', { room: 'r' }],
    name === 'a removal' ? ['Cancel', { key: 'k0' }] : ['Place', slot('k0', 0, 1, 's')],
    'k1',
  ]),
  ['an insert of its value', [], user('a', 'x'), user('b', 'X'), 'email-taken'],
  ['a change to its value', [user('b', 'y')], user('a', 'x'), user('b', 'x'), 'email-taken'],
];

describePostgres('rules', () => {
  describe.each(['read committed', 'repeatable read', 'serializable'])('under a default of %s', (level) => {
    function cluster() {
      const made = rig();
      const options = encodeURIComponent(`-c default_transaction_isolation=${level.replace(' ', '\\ ')}`);
      const start = (variant?: Variant) =>
        made.open({ registry: rooms(variant), postgres: { url: `${made.url}&options=${options}` } });
      return { ...made, start };
    }

    describe.each([
      ['the same release', {}],
      ['the earlier release', { unique: false, checked: false }],
    ])('beside %s', (_release, variant) => {
      it.each(RACES)('hold against %s', async (_name, before, first, second, outcome) => {
        const { start } = cluster();
        const other = await start(variant);
        const [one, third] = [await start(), await start()];
        for (const call of before) await third.run(...call);
        const paused = one.pause('commit', /"name":"(bookings|users)"/);
        const answer = one.run(...first);
        const commit = await paused;
        expect((await other.run(...second)).ok).toBe(true);
        commit();
        expect(codeOf(await answer)).toBe(outcome);
      });
    });

    it.each([
      ['bookings', ['Book', slot('slow', 0, 9)], ['Book', slot('b', 5, 6)], 'taken'],
      ['users', user('slow', 'x'), user('b', 'x'), 'email-taken'],
    ] as const)('hold while a commit to %s is under way', async (table, first, second, code) => {
      const { start, overlap } = cluster();
      const [one, other] = [await start(), await start()];
      expect(
        (
          await overlap(
            () => one.run(...first),
            () => other.run(...second),
            table,
          )
        ).map(codeOf),
      ).toEqual(['ok', code]);
    });

    it('let three processes book every disjoint slot of one room, and each only once', async () => {
      const { start } = cluster();
      const processes = [await start(), await start(), await start()];
      async function caller(at: number) {
        const outcomes = [];
        for (const turn of range(8)) {
          const from = (at >> 1) * 8 + turn;
          outcomes.push(codeOf(await processes[at % 3].run('Book', slot(`${at}-${turn}`, from, from + 1))));
        }
        return outcomes;
      }
      const outcomes = (await Promise.all(range(24).map(caller))).flat().sort();
      expect(outcomes).toEqual([...Array(96).fill('ok'), ...Array(96).fill('taken')]);
    });

    it('stop an earlier release from committing what it decided before they came', async () => {
      const { start } = cluster();
      const old = await start({ unique: false });
      await old.run(...user('a', 'x'));
      const paused = old.pause('commit', /"name":"users"/);
      const answer = old.run(...user('b', 'x'));
      const commit = await paused;
      await start();
      commit();
      expect(codeOf(await answer)).toBe('record-unreadable');
    });
  });

  it('come into force only after a commit that did not know of them', async () => {
    const { open, create, holdSlowCommits, waiting, query, schema } = rig();
    const old = await open({ registry: rooms({ unique: false }) });
    await old.run(...user('a', 'x'));
    const release = await holdSlowCommits('users');
    const slow = old.run(...user('slow', 'x'));
    await until('the commit is held', waiting);
    const migration = watch(create({ registry: rooms() }).migrate());
    const polling = `SELECT max(query_start)::text AS query_start FROM pg_stat_activity
      WHERE application_name = $1 AND $$."users$rules"() <> '' HAVING count(*) > 0`;
    const polls = new Set();
    await until('it has waited a while for the writer', async () => {
      for (const row of await query(polling, [schema])) polls.add(row.query_start);
      return migration.settled || polls.size > 12;
    });
    await release();
    expect((await slow).ok).toBe(true);
    await expect(migration).rejects.toThrow(/"a", "slow"/);
  });
});
