import { expect, it, onTestFinished } from 'vitest';
import { startCluster } from '../support/cluster.js';
import { describePostgres, postgresUrl, tool } from '../support/postgres.js';
import { placement } from './support/placement.js';
import { DAY_MS, rig } from './support/rig.js';
import { range } from './support/until.js';
import { schemaOf } from './workload/tenants.js';

const dump = (schema: string) => tool('pg_dump', ['--schema', `${schema}*`, postgresUrl]);
const restore = (url: string, dumped: string) => tool('psql', ['-Xq', '-v', 'ON_ERROR_STOP=1', url], dumped);

describePostgres('a dump', () => {
  it('restored into a new cluster delivers what was pending once, and in order', async () => {
    const starting = startCluster({ fsync: 'off' });
    onTestFinished(async () => (await starting).destroy());
    const { open, schema } = rig();
    const before = await open();
    await before.run('Add');
    await before.drain();
    const first = await before.run('Add', {}, 'id');
    await before.run('Order', { text: 'x' });
    // These two are now in the log, and the next two stay in the outbox and among the timers.
    await before.ready();
    await before.run('Add');
    await before.run('Remind', { text: 'timer', at: new Date(Date.now() + DAY_MS).toISOString() });
    const { url } = await starting;
    await restore(url, await dump(schema));

    const after = await open({ postgres: { url }, clock: () => Date.now() + 2 * DAY_MS });
    expect(await after.run('Add', {}, 'id')).toEqual(first);
    await after.run('Add');
    await after.drain();
    expect(await after.said()).toEqual(['a=1', 'a=2', 'a=3', 'a=4', 'timer', 'did x']);
    expect(await after.ask('Latest')).toMatchObject({ result: { rows: [{ key: 'a', changes: 4 }] } });
  });

  it('restored under a process that kept running is read from where it then stands', async () => {
    const { open, schema, query } = rig();
    const one = await open();
    const dumped = await dump(schema);
    for (const key of ['lost', 'gone']) await one.run('Add', { key });
    await one.drain();
    for (const at of range(placement.partitions)) await query(`DROP SCHEMA ${schemaOf(schema, at)} CASCADE`);
    await query(`DROP SCHEMA ${schema}_read CASCADE`);
    await restore(postgresUrl, dumped);
    // The log grows past its old head before the process looks at it again.
    for (const key of ['a', 'b', 'c']) await one.run('Add', { key });
    await one.drain();
    expect(await one.said()).toEqual(['a=1', 'b=1', 'c=1']);
    expect(await one.ask('Latest')).toMatchObject({ result: { rows: [{ key: 'a' }, { key: 'b' }, { key: 'c' }] } });
  });
});
