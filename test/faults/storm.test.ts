import { expect, it } from 'vitest';
import { describePostgres } from '../support/postgres.js';
import { NOTHING_WRONG } from './workload/checker.js';
import { FAULTS, storm } from './workload/storm.js';

describePostgres('three workers under load', () => {
  it('lose, double and reorder nothing through every kind of fault', { timeout: 900_000 }, async () => {
    const kinds = Object.keys(FAULTS);
    const { found, history, deadLetters, crashes, struck } = await storm({
      seed: 1,
      commands: 1000,
      faults: kinds.length,
      lanes: 24,
    });
    expect([found, deadLetters, crashes]).toEqual([NOTHING_WRONG, [], []]);
    expect(Object.keys(struck).sort()).toEqual(kinds.sort());
    expect(new Set(history.races.map(({ type }) => type))).toEqual(new Set(['Register', 'Book']));
  });
});
