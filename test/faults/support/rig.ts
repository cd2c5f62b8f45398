// One test's schema, runtimes and means of forcing a race. All of it ends with the test.
import pg from 'pg';
import { onTestFinished } from 'vitest';
import { runtimeOf } from '../../../runtime/engine/create-runtime.js';
import { Engine } from '../../../runtime/engine/engine.js';
import {
  type LogEntry,
  type PostgresOptions,
  postgres,
  type RuntimeOptions,
  type Store,
  type TraceEntry,
} from '../../../runtime/index.js';
import { freshName, postgresUrl, sql } from '../../support/postgres.js';
import { schemaOf } from '../workload/tenants.js';
import { lab, type Variant } from './lab.js';
import { foundTenant, placed, placement } from './placement.js';
import { startProxy } from './proxy.js';
import { signal, until, watch } from './until.js';

type Options = Partial<RuntimeOptions> & Variant & { postgres?: PostgresOptions };
type Around = (proceed: () => Promise<unknown>, argument: unknown) => Promise<unknown>;

export const DAY_MS = 86_400_000;

export function rig(database = postgresUrl, schema = freshName()) {
  // The application name tells this test's sessions from others' in pg_stat_activity.
  const url = `${database}?application_name=${schema}`;
  const endings: (() => unknown)[] = [];
  let founded: Promise<void> | undefined;
  const stops: (() => unknown)[] = [];
  onTestFinished(async () => {
    for (const end of endings) await end();
    await Promise.all(stops.map((stop) => stop()));
  });
  const { tenant, partition, partitions } = placement;
  const [home, prefix] = [schemaOf(schema, partition), tenant ? `${tenant}/` : ''];
  const expand = (text: string) => text.replaceAll('$$.', `${home}.`).replaceAll('$$/', prefix);
  const query = (text: string, values?: unknown[]) => sql(expand(text), values, database);

  /** As another process would be: its own pool, and nothing shared in memory. */
  function create({ postgres: settings, handlers, task, edits, ...options }: Options = {}) {
    const inner = postgres({ ...(settings?.pool ? {} : { url }), schema, partitions, ...settings });
    const stores: Store[] = [];
    const storeOf = (number: number) => (stores[number] ??= { ...inner.partition(number), partition: storeOf });
    const store = storeOf(partition);
    const logs: LogEntry[] = [];
    const traces: TraceEntry[] = [];
    const engine = new Engine({
      store: storeOf(0),
      log: (entry) => logs.push(entry),
      onTrace: (entry) => traces.push(entry),
      ...options,
      registry: placed(options.registry ?? lab({ handlers, task, edits })),
    });
    const whole = runtimeOf(engine);
    const runtime: typeof whole = {
      ...whole,
      dispatch: (type, input, call) => whole.dispatch(type, input, { tenant, ...call }),
      query: (type, input, call) => whole.query(type, input, { tenant, ...call }),
      read: (collection, key) => whole.read(collection, key, { tenant }),
    };
    stops.push(runtime.stop);

    function wrap(method: keyof Store, around: Around) {
      const wrapped = store[method] as (...args: unknown[]) => Promise<unknown>;
      Object.assign(store, { [method]: (...args) => around(() => wrapped(...args), args[0]) });
    }

    /** Stops the next call whose argument, as JSON, matches. Once it has come, this gives the way to let it go on. */
    function pause(method: keyof Store, pattern = /(?:)/) {
      const [reached, resumed] = [signal<() => void>(), signal()];
      let armed = true;
      endings.push(resumed.raise);
      wrap(method, async (proceed, argument) => {
        if (!armed || !pattern.test(JSON.stringify(argument)?.replaceAll(`"${prefix}`, '"') ?? '')) return proceed();
        armed = false;
        reached.raise(resumed.raise);
        return resumed.raised.then(proceed);
      });
      return reached.raised;
    }

    return {
      ...runtime,
      engine,
      /** The partition that has the data. `store`, `wrap` and `pause` are of that one too. */
      part: () => engine.partitions[partition],
      store,
      logs,
      traces,
      wrap,
      pause,
      run: (type: string, input = {}, id?: string) =>
        watch(runtime.dispatch(type, input, { actor: null, id: id?.padEnd(32, '.') })),
      ask: (type: string) => watch(runtime.query(type, {}, { actor: null })),
      n: async (key: string) => ((await runtime.read('cells', key)) as { n: number } | null)?.n,
      said: async () => ((await runtime.read('said', 'all')) as { lines: string[] } | null)?.lines ?? [],
    };
  }

  async function open(options?: Options) {
    const runtime = create(options);
    await runtime.migrate();
    if (tenant) founded ??= foundTenant(runtime.part().services, tenant);
    await founded;
    return runtime;
  }

  /** A session that is not Atlas's, in an open transaction. */
  async function begin(statements = '') {
    const client = new pg.Client(database).on('error', () => {});
    await client.connect();
    endings.push(() => client.end());
    const run = (text: string) => client.query(expand(text));
    await run(`BEGIN; ${statements}`);
    return run;
  }

  async function waiting() {
    const text = `SELECT FROM pg_stat_activity WHERE application_name = $1 AND wait_event_type = 'Lock'`;
    return (await query(text, [schema])).length;
  }

  /** Runs PL/pgSQL for each row inserted into a table, as the last thing before its transaction commits. */
  function onInsert(table: string, body: string) {
    const name = freshName();
    return query(`CREATE FUNCTION $$.${name}() RETURNS trigger LANGUAGE plpgsql AS $f$ BEGIN ${body}; RETURN NULL; END $f$;
      CREATE CONSTRAINT TRIGGER ${name} AFTER INSERT ON $$."${table}" DEFERRABLE INITIALLY DEFERRED
      FOR EACH ROW EXECUTE FUNCTION $$.${name}()`);
  }

  /** Holds, with all its locks, each commit that inserts a row with the word `slow`, until the function is called. */
  async function holdSlowCommits(table = 'atlas$outbox') {
    const lock = `hashtext('${schema}')`;
    const patiently = `SET LOCAL lock_timeout = 0; PERFORM pg_advisory_xact_lock_shared(${lock})`;
    await onInsert(table, `IF NEW::text LIKE '%slow%' THEN ${patiently}; END IF`);
    const session = await begin(`SELECT pg_advisory_xact_lock(${lock})`);
    return () => session('COMMIT');
  }

  /** Starts `second` while `slow` is about to commit, and lets `slow` go once `second` has finished or waits for it. */
  async function overlap<A, B>(slow: () => Promise<A>, second: () => Promise<B>, table?: string) {
    const release = await holdSlowCommits(table);
    const first = slow();
    await until('the slow commit is held', waiting);
    const other = watch(second());
    await until('the other has finished, or waits', async () => other.settled || (await waiting()) > 1);
    await release();
    return Promise.all([first, other]);
  }

  async function proxy() {
    const started = await startProxy(url);
    endings.push(started.close);
    return started;
  }

  const count = async (table: string) => (await query(`SELECT FROM $$."${table}"`)).length;

  /** In the text of `query` and `begin`, `$$.` stands for the schema `home`, and `$$/` for what its keys start with. */
  return { schema, home, url, create, open, query, count, begin, waiting, onInsert, holdSlowCommits, overlap, proxy };
}
