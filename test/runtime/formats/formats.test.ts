import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { FORMAT_VERSION } from '../../../runtime/stores/postgres/own-schema.js';
import { PgliteDriver } from '../../../runtime/stores/postgres/pglite-driver.js';
import { sqlStore } from '../../../runtime/stores/postgres/sql-store.js';
import { DAY, open } from '../conformance/harness.js';
import { notes } from './system.js';

const FORMATS = Array.from({ length: FORMAT_VERSION }, (_, at) => at + 1);

it.each(FORMATS)('opens a database of storage format %i, and finishes all that was pending', async (format) => {
  const dump = readFileSync(new URL(`format-${format}.sql`, import.meta.url), 'utf8');
  const driver = new PgliteDriver(undefined);
  await driver.query(`${dump}; RESET ALL`);
  const { runtime, send, ask, clock, traces } = open(sqlStore(driver, 'atlas'), notes(false));

  expect((await send('Note', { key: 'delivered' }, 'delivered')).result).toEqual({ text: 'delivered' });
  expect(traces[0].outcome).toBe('replayed');
  const after = /^-- next: (\S+)/.exec(dump)[1];
  expect((await ask('Keys', { after })).result.items).toEqual([{ key: 'numbered' }, { key: 'unnumbered' }]);

  const [letter] = await runtime.deadLetters.list();
  expect((await runtime.deadLetters.retry(letter.id)).ok).toBe(true);
  clock.now += DAY;
  await runtime.drain();
  for (const key of ['dead', 'delivered', 'numbered', 'unnumbered']) {
    const { text, marks } = await runtime.read('notes', key);
    expect([text, ...marks.sort()]).toEqual([`${key} 😀`, 'reaction', 'task', 'timer']);
  }
  expect(await runtime.status()).toMatchObject({ timers: 0, tasks: 0, deadLetters: 0 });
});
