import { describe, expect, it, onTestFinished } from 'vitest';
import { registryOf } from '../../support/registry.js';
import { type MakeStore, open } from './harness.js';

function release(every: string | null) {
  const spec = `
capability: jobs
commands:
  Sweep:
    access: internal
    ${every ? `every: { cron: ${every}, zone: UTC }` : ''}
    examples: [{ name: sweeps, input: {}, expect: { emits: [] } }]`;
  return registryOf({ spec, handlers: { commands: { Sweep: (_context, d) => d.accept() } } });
}

const HALF_HOUR = 30 * 60_000;

export function schedules(makeStore: MakeStore) {
  /** Runs each schedule from its instant to the next, as a release of its own, and gives the times of the ticks. */
  async function ticksOf(...releases: [from: string, every?: string | null][]) {
    const store = await makeStore();
    onTestFinished(store.retain());
    const ticks: string[] = [];
    for (const [at, [from, every]] of releases.slice(0, -1).entries()) {
      const { runtime, clock, traces } = open(store, release(every));
      for (
        clock.now = Date.parse(`2026-${from}Z`);
        clock.now < Date.parse(`2026-${releases[at + 1][0]}Z`);
        clock.now += HALF_HOUR
      ) {
        await runtime.drain();
        ticks.push(...traces.splice(0).map(() => new Date(clock.now).toISOString().slice(5, 16)));
      }
      await runtime.stop();
    }
    return ticks;
  }

  describe('a schedule', () => {
    it('that moves to a later hour after its run does not run again that day', async () => {
      const ticks = await ticksOf(['03-01T02:00', "'0 3 * * *'"], ['03-01T03:30', "'0 4 * * *'"], ['03-02T05:00']);
      expect(ticks).toEqual(['03-01T03:00', '03-02T04:00']);
    });

    it('that moves to an hour which has passed sends no tick for it', async () => {
      const ticks = await ticksOf(['03-01T01:00', "'0 9 * * *'"], ['03-01T05:00', "'0 3 * * *'"], ['03-02T04:00']);
      expect(ticks).toEqual(['03-02T03:00']);
    });

    it('that is removed and restored owes nothing for the time between', async () => {
      const daily = "'0 3 * * *'";
      const ticks = await ticksOf(
        ['03-01T02:00', daily],
        ['03-01T23:00', null],
        ['03-02T22:00', daily],
        ['03-03T04:00'],
      );
      expect(ticks).toEqual(['03-01T03:00', '03-03T03:00']);
    });
  });
}
