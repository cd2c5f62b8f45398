// What live queries do as time passes, and with commits that cannot list their changes.
import { afterEach, expect, it, vi } from 'vitest';
import { memory } from '../../runtime/index.js';
import { StoreFailed } from '../../runtime/stores/errors.js';
import { until, watch } from '../faults/support/until.js';
import { board } from '../support/board.js';
import { registryOf } from '../support/registry.js';
import { commit, reading, watching } from '../support/watching.js';
import { open } from './conformance/harness.js';

afterEach(() => void vi.useRealTimers());

/** Lets faked time pass in steps until `work` is done, so that what a timer starts can end before the next is due. */
async function inTime<T>(work: Promise<T>) {
  const [watched, startedAt] = [watch(work), performance.now()];
  await until('it is done', () => watched.settled || vi.advanceTimersByTimeAsync(1000).then(() => false), 200_000);
  return [await work, performance.now() - startedAt] as const;
}

const fakeTime = () => vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });

it('runs a query that looks at the time again by itself, and leaves the others', async () => {
  fakeTime();
  const { runtime, clock, traces } = open(memory(), board());
  const [time, card] = [watching(runtime, 'Time'), watching(runtime, 'Card', 'a')];
  await Promise.all([time.next(), card.next()]);
  void card.next();
  clock.now += 1;
  const [later, ms] = await inTime(time.next());
  expect([later, ms < 20_000]).toEqual([new Date(clock.now).toISOString(), true]);
  expect(traces.filter(({ type }) => type === 'Card')).toHaveLength(1);
});

it('shows a failure that lasts, and then the answer again', async () => {
  fakeTime();
  const inner = memory();
  let isDown = false;
  const load = (refs) => (isDown && refs[0].key === 'a' ? Promise.reject(new StoreFailed('cut')) : inner.load(refs));
  const { runtime } = open({ ...inner, load }, board());
  const card = watching(runtime, 'Card', 'a');
  await card.next();
  isDown = true;
  await commit(open(inner, board()).runtime, 'Put', { key: 'a', text: 'one' });
  const [failure, ms] = await inTime(card.next());
  expect([failure, ms >= 10_000]).toEqual(['store-failed', true]);
  isDown = false;
  expect((await inTime(card.next()))[0]).toBe('one');
});

const CRATES = `
capability: crates
owns: { crates: { record: { shelf: string }, indexes: [[shelf]] } }
commands:
  Stack:
    access: public
    overwrites: [crates]
    input: { from: int, count: int, shelf: string }
    examples: [{ name: runs, input: { from: 0, count: 0, shelf: a }, expect: { writes: [] } }]
queries:
  Crate: { access: public, live: true, output: { found: json }, reads: { crate: { from: crates, key: { const: c0 } } } }
  Shelf:
    access: public
    live: true
    input: { shelf: string }
    output: { found: json }
    reads: { page: { from: crates, where: { shelf: input.shelf }, limit: 1, count: true } }
`;

function crates(spec = CRATES, upgrades = {}) {
  const Stack = ({ input: { from, count, shelf } }, d) =>
    d.accept({ write: Array.from({ length: count }, (_, at) => d.write('crates', `c${from + at}`, { shelf })) });
  const queries = {
    Crate: ({ state }, d) => d.answer({ found: state.crate }),
    Shelf: ({ state }, d) => d.answer({ found: state.page.count }),
  };
  return registryOf({ spec, handlers: { commands: { Stack }, queries, upgrades } });
}

it('follows a commit with more changes than a notice lists', async () => {
  const { runtime, store } = open(memory(), crates());
  const [crate, shelf] = [{}, { shelf: 'a' }].map((input, at) =>
    reading(runtime.watch(['Crate', 'Shelf'][at], input, { actor: null })),
  );
  expect([await crate.next(), await shelf.next()]).toEqual([null, 0]);
  const commits = vi.spyOn(store, 'commit');
  await commit(runtime, 'Stack', { from: 0, count: 2700, shelf: 'a' });
  expect(commits.mock.calls[0][0].messages[0].payload).toHaveLength(3);
  expect([await crate.next(), await shelf.next()]).toEqual([{ shelf: 'a' }, 2700]);
});

it('sees a record of an earlier shape leave a page', async () => {
  const { runtime: earlier, store } = open(memory(), crates());
  await commit(earlier, 'Stack', { from: 0, count: 1, shelf: 'a' });
  await earlier.stop();
  const upgrade = `upgrades: { crates: [{ from: { shelf: string }, examples: [{ name: shouts, value: { shelf: a }, expect: { shelf: A } }] }] }`;
  const spec = (CRATES + upgrade).replace(
    'overwrites: [crates]',
    '$&\n    reads: { first: { from: crates, key: { const: c0 } } }',
  );
  const { runtime } = open(store, crates(spec, { crates: [({ shelf }) => ({ shelf: shelf.toUpperCase() })] }));
  const shelf = reading(runtime.watch('Shelf', { shelf: 'A' }, { actor: null }));
  expect(await shelf.next()).toBe(1);
  await commit(runtime, 'Stack', { from: 0, count: 1, shelf: 'B' });
  expect(await shelf.next()).toBe(0);
});

it('logs nothing in a project that has no live query', async () => {
  const { runtime, store } = open(memory(), crates(CRATES.replaceAll('live: true', 'live: false')));
  await commit(runtime, 'Stack', { from: 0, count: 1, shelf: 'a' });
  expect((await store.sequence()).head).toBe(0);
});
