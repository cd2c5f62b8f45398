import { expect, it } from 'vitest';
import { describePostgres } from '../support/postgres.js';
import { NOTHING_WRONG } from './workload/checker.js';
import { faultsFor, storm } from './workload/storm.js';

/** In busy partitions these take longer than all others together, so there they are left to the soak. */
const LONG = /rebuilt|slow handler/;

async function weather(partitions?: number) {
  const kinds = Object.keys(faultsFor(partitions)).filter((kind) => !partitions || !LONG.test(kind));
  const outcome = await storm({ seed: 1, commands: 1000, faults: kinds.length, lanes: 24, partitions, kinds });
  const { found, histories, deadLetters, crashes, struck } = outcome;
  expect([found, deadLetters, crashes]).toEqual([NOTHING_WRONG, [], []]);
  expect(Object.keys(struck).sort()).toEqual(kinds.sort());
  const races = [...histories.values()].flatMap((history) => history.races);
  expect(new Set(races.map(({ type }) => type))).toEqual(new Set(['Register', 'Book']));
  return outcome.findings;
}

describePostgres('three workers under load', () => {
  it('lose, double and reorder nothing through every kind of fault', { timeout: 900_000 }, async () => {
    await weather();
  });

  it('lose, double, reorder and leak nothing of tenants in 8 partitions', { timeout: 900_000 }, async () => {
    const { byTenant } = await weather(8);
    const kinds = [...byTenant.values()].flatMap(({ audit }) => audit.map(({ kind }) => kind));
    expect(byTenant.size).toBe(12);
    expect([...new Set(kinds)]).toEqual(expect.arrayContaining(['answer', 'receipt', 'announcement']));
  });
});
