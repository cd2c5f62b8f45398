import { expect, it, onTestFinished } from 'vitest';
import { databaseOf, withDatabaseAdvice } from '../../runtime/server/database.js';
import { PgDriver } from '../../runtime/stores/postgres/pg-driver.js';
import { describePostgres, freshDatabase, freshName, postgresUrl } from '../support/postgres.js';
import { rig } from './support/rig.js';
import { range, signal, until, watch } from './support/until.js';

type Edits = { edits: [string, string][] };
const INDEXED: Edits = { edits: [['extra?: json } }', 'extra?: json }, indexes: [[n]] }']] };
const OTHER_VIEW: Edits = { edits: [['changes: int }\n', 'changes: int, more?: int }\n']] };
const BACKUP = `SET LOCAL application_name = 'backup'; SELECT 'a secret'`;

function firstWait({ logs }) {
  return until('a wait is logged', () => logs.find(({ message }) => message.includes('is waiting to')), 20_000);
}

/** A prune by the second release, while a backup holds the view of the first. */
async function heldPrune() {
  const tools = rig();
  const old = await tools.open();
  await old.run('Add');
  await old.drain();
  await old.stop();
  const table = [...old.engine.services.catalog.views.values()][0].table.name;
  const backup = await tools.begin(`${BACKUP} FROM $$."${table}"`);
  const pruner = await tools.open(OTHER_VIEW);
  const pruning = watch(pruner.migrate({ prune: true }));
  await until('the drop waits', tools.waiting);
  return { ...tools, table, backup, pruner, pruning };
}

describePostgres('a prune behind a backup', () => {
  it('says whom it waits for, lets readers by, and ends with the backup', async () => {
    const { table, backup, pruner, pruning, count } = await heldPrune();
    expect(await count(table)).toBe(1);
    const [{ pid }] = (await backup('SELECT pg_backend_pid() AS pid')).rows;
    expect(await firstWait(pruner)).toEqual({
      level: 'warn',
      message: `the migration is waiting to drop the table ${table}`,
      details: {
        waitedSeconds: expect.any(Number),
        blockedBy: [{ pid, application: 'backup', ageSeconds: expect.any(Number) }],
      },
    });
    await backup('COMMIT');
    await pruning;
    await expect(count(table)).rejects.toThrow('does not exist');
  });

  it('ends with stop(), and leaves no statement behind', async () => {
    const { table, backup, pruner, pruning, count } = await heldPrune();
    await pruner.stop();
    await expect(pruning).rejects.toThrow('stopped while its migration waited');
    await backup('COMMIT');
    expect(await count(table)).toBe(1);
  });

  it.each(['runs', 'has ended'])('keeps the table of a release that was migrated meanwhile, and %s', async (state) => {
    const { open, table, backup, pruning, count } = await heldPrune();
    const rolledBack = await open();
    if (state !== 'runs') await rolledBack.stop();
    await backup('COMMIT');
    await expect(pruning).rejects.toThrow(/not finished: .*another release/);
    expect(await count(table)).toBe(1);
  });
});

describePostgres('a prune and a release that starts', () => {
  it('keep the table if the release comes between the last look and the drop', async () => {
    const { open } = rig();
    await (await open()).stop();
    const pruner = await open(OTHER_VIEW);
    const { drop } = pruner.store;
    let rolledBack: Awaited<ReturnType<typeof open>> | undefined;
    pruner.store.drop = (kept, dropped, pruning) =>
      drop(kept, dropped, {
        ...pruning,
        async confirm() {
          await pruning.confirm();
          rolledBack ??= await open();
        },
      });
    await expect(pruner.migrate({ prune: true })).rejects.toThrow('not finished');
    await rolledBack.run('Add');
    expect((await rolledBack.ask('Latest')).result).toEqual({ rows: [{ key: 'a', changes: 1 }] });
  });

  it('make the table again if it is dropped before the release announces itself', async () => {
    const { open, create } = rig();
    await (await open()).stop();
    const [pruner, rolledBack] = [await open(OTHER_VIEW), create()];
    const paused = rolledBack.pause('commit', /seenAt/);
    const migrating = rolledBack.migrate();
    const resume = await paused;
    await pruner.migrate({ prune: true });
    resume();
    await migrating;
    await rolledBack.run('Add');
    expect((await rolledBack.ask('Latest')).result).toEqual({ rows: [{ key: 'a', changes: 1 }] });
  });
});

describePostgres('a migration that waits', () => {
  it('for a writer or for its turn says so, and ends with stop()', async () => {
    const { open, create, begin, waiting, schema } = rig(await freshDatabase());
    await open();
    await begin(`${BACKUP}; LOCK $$.cells IN ROW EXCLUSIVE MODE`);
    const [first, second] = [create(INDEXED), create(INDEXED)];
    const building = watch(first.migrate());
    await until('the build waits', waiting);
    const queued = watch(second.migrate());
    expect(await firstWait(first)).toMatchObject({
      message: expect.stringContaining('index the table cells'),
      details: { blockedBy: [{ application: 'backup' }] },
    });
    expect(await firstWait(second)).toMatchObject({
      message: expect.stringContaining('after another migration'),
      details: { blockedBy: [{ application: schema }] },
    });
    await second.stop();
    await first.stop();
    for (const migrating of [building, queued]) await expect(migrating).rejects.toThrow('stopped while');
    await until('no statement is left', async () => !(await waiting()), 10_000);
  });

  it.each(['DROP INDEX CONCURRENTLY $$.mine', 'DROP TABLE $$.said'])(
    'does not outlive its process: %s',
    async (text) => {
      const { open, begin, proxy, query, waiting, schema } = rig();
      await open();
      await query('CREATE INDEX mine ON $$.said (version)');
      await begin('LOCK $$.said IN ROW EXCLUSIVE MODE');
      const link = await proxy();
      const driver = new PgDriver({ pool: { connectionString: link.url }, schema, timeoutMs: 10_000, listen: false });
      const dropping = watch(driver.maintenance((connection) => connection.query(text.replace('$$', schema))));
      await until('it waits', waiting);
      await link.close();
      await expect(dropping).rejects.toThrow();
      await until('no statement is left', async () => !(await waiting()), 10_000);
    },
  );
});

describePostgres('a role that lacks a right', () => {
  async function withRole() {
    const tools = rig();
    await (await tools.open()).stop();
    const role = freshName();
    await tools.query(`CREATE ROLE ${role} LOGIN`);
    return { ...tools, role, url: Object.assign(new URL(postgresUrl), { username: role }).href };
  }

  it('is refused at the start, with grants that mend it', async () => {
    const { create, open, query, schema, role, url } = await withRole();
    const refusal = (options = {}) =>
      create({ ...options, migrate: false, postgres: { url } })
        .status()
        .then(
          () => '',
          ({ message }) => message,
        );
    const mend = async (options = {}) => query((await refusal(options)).split('run: ')[1]);
    expect(await refusal()).toContain(`GRANT USAGE ON SCHEMA ${schema} TO ${role};`);
    await mend();
    await mend();
    expect(await refusal()).toBe('');

    await (await open(OTHER_VIEW)).stop();
    expect(await refusal(OTHER_VIEW)).toMatch(
      /lacks rights on the table .*latest.*GRANT SELECT, INSERT, UPDATE, DELETE/,
    );
    await mend(OTHER_VIEW);
    const runtime = create({ ...OTHER_VIEW, migrate: false, postgres: { url } });
    await runtime.run('Add');
    expect((await runtime.ask('Latest')).result).toEqual({ rows: [{ key: 'a', changes: 1 }] });
  });

  it('to migrate is told which role to use', async () => {
    const { create, query, schema, role, url } = await withRole();
    await query(`GRANT USAGE ON SCHEMA ${schema} TO ${role}; GRANT ALL ON ALL TABLES IN SCHEMA ${schema} TO ${role};
      GRANT ALL ON ALL SEQUENCES IN SCHEMA ${schema} TO ${role}`);
    for (const options of [INDEXED, OTHER_VIEW]) {
      const migrating = create({ ...options, postgres: { url } }).migrate();
      await expect(withDatabaseAdvice(databaseOf('.', { DATABASE_URL: url }), migrating)).rejects.toMatchObject({
        message: expect.stringContaining('this role may not migrate'),
        help: expect.stringMatching(/role that owns the schema.*--no-migrate/),
      });
    }
  });
});

describePostgres('a server with no free connection', () => {
  it('answers on the connections that are open, and fails only where there is none', async () => {
    const { query, schema } = rig();
    await query(`CREATE ROLE ${schema} LOGIN CONNECTION LIMIT 2`);
    const connectionString = Object.assign(new URL(postgresUrl), { username: schema }).href;
    const [driver, late] = range(2).map(
      () => new PgDriver({ pool: { connectionString, max: 10 }, schema, timeoutMs: 10_000, listen: false }),
    );
    onTestFinished(async () => void (await Promise.all([driver.close(), late.close()])));
    for (const _ of range(2)) await Promise.all(range(2).map(() => driver.query('SELECT pg_sleep(0.02)')));
    const answers = await Promise.all(range(30).map(() => driver.query(`SELECT 'x' FROM pg_sleep(0.02)`, [])));
    expect(answers).toEqual(range(30).map(() => [['x']]));
    await expect(late.query('SELECT')).rejects.toThrow('too many connections');

    await query(`ALTER ROLE ${schema} CONNECTION LIMIT -1`);
    const all = signal();
    let begun = 0;
    await Promise.all(range(5).map(() => driver.transaction(async () => (++begun === 5 ? all.raise() : all.raised))));
  });
});

describePostgres('the operator', () => {
  it('sees a rebuild that was cut short, until one has finished', async () => {
    const { open } = rig();
    const [killed, other] = [await open(), await open()];
    await killed.run('Add');
    await killed.drain();
    const rebuilding = killed.rebuild('latest', { onProgress: () => killed.engine.halt() });
    await expect(rebuilding).rejects.toThrow('stopped');
    expect((await other.status()).views).toEqual([
      { name: 'latest', lag: 0, rebuild: { done: expect.any(Number), total: 1 } },
    ]);
    await other.rebuild('latest');
    expect((await other.status()).views).toEqual([{ name: 'latest', lag: 0 }]);
  });

  it('reads of the first dead letters of a kind, and a count of the rest', async () => {
    const runtime = await rig().open({ handlers: { Changed: () => JSON.parse('') } });
    await Promise.all(range(50).map((at) => runtime.run('Add', { key: `k${at}` })));
    await runtime.drain();
    await runtime.stop();
    const details = runtime.logs.map(({ details }) => details);
    expect(details.filter(({ id }) => id)).toHaveLength(10);
    expect(details.at(-1)).toMatchObject({ capability: 'echo', type: 'Changed', total: 50 });
  });

  it('is told when hanging tasks hold every slot', async () => {
    const released = signal();
    const Work = (_, t) => released.raised.then(() => t.done());
    const runtime = await rig().open({ handlers: { Work }, taskConcurrency: 2 });
    onTestFinished(() => released.raise());
    for (const _ of range(3)) await runtime.run('Order');
    await runtime.start();
    expect(await until('it is logged', () => runtime.logs[0], 20_000)).toMatchObject({
      message: expect.stringContaining('hold every slot'),
      details: { running: { Work: 2 }, waiting: ['Work'] },
    });
  });
});
