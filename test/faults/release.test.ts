import { expect, it, onTestFinished } from 'vitest';
import { createRuntime, postgres } from '../../runtime/index.js';
import { describePostgres, freshName, postgresUrl, sql } from '../support/postgres.js';
import { Callers } from './workload/callers.js';
import { check, NOTHING_WRONG } from './workload/checker.js';
import { settle } from './workload/evidence.js';
import { Fleet } from './workload/fleet.js';
import { workload } from './workload/system.js';

describePostgres('a release that adds a field, an upgrade, a reaction and commands, and changes a view', () => {
  it('loses and doubles nothing under load, and can be rolled back until it writes', { timeout: 600_000 }, async () => {
    const database = { url: postgresUrl, schema: freshName() };
    const fleet = new Fleet();
    const callers = new Callers(fleet, 5, true);
    const deploy = (release: number) => fleet.add({ ...database, release, timeoutMs: 10_000 });
    const inProcess = (release: number) => {
      const runtime = createRuntime({ registry: workload(release), store: postgres(database) });
      onTestFinished(runtime.stop);
      return runtime;
    };
    onTestFinished(() => fleet.close());
    const first = await deploy(1);
    await callers.start(16, 100_000);
    await callers.progress(100);

    // The new release migrates and builds its view, but is taken back before it is given a command.
    const trial = inProcess(2);
    expect(await trial.query('Statement', { account: 'account0' }, { actor: null })).toMatchObject({ ok: true });
    await trial.stop();
    const second = await deploy(1);
    await callers.progress(100);

    await deploy(2);
    callers.tipping = true;
    await callers.progress(200);
    await fleet.retire(first);
    await Promise.all([deploy(2), callers.progress(200)]);
    await second.child.kill();
    await callers.progress(200);
    await callers.stop();
    const { findings, deadLetters } = await settle(database, { release: 2 });
    expect([check(callers.histories, findings), deadLetters, fleet.crashes]).toEqual([NOTHING_WRONG, [], []]);
    // Otherwise the two releases never met.
    expect(callers.history.tips.length).toBeGreaterThan(0);
    expect(callers.repeats['record-unreadable']).toBeGreaterThan(0);

    await Promise.all(fleet.serving.map((worker) => fleet.retire(worker)));
    const contents = () =>
      sql(
        `SELECT tablename, query_to_xml(format('TABLE %I.%I ORDER BY 1', schemaname, tablename), true, false, '')::text
         FROM pg_tables WHERE schemaname = $1 ORDER BY 1`,
        [database.schema],
      );
    const before = await contents();
    const tooLate = inProcess(1);
    await expect(tooLate.start()).rejects.toThrow(
      /cannot read the stored records of accounts: newer code wrote version 2/,
    );
    expect(await tooLate.dispatch('Visit', { profile: 'x' }, { actor: null })).toMatchObject({
      code: 'record-unreadable',
    });
    await tooLate.stop();
    expect(await contents()).toEqual(before);
  });
});
