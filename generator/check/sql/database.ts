// Asks the embedded database about SQL. It prepares and plans, and runs none of it.
import type { PGlite, Transaction } from '@electric-sql/pglite';
import type { Description, PlanNode, Planning, Question, Refusal } from './question.js';
import { FUNCTION_FIELDS, TYPE_FIELDS } from './tree.js';

/** The planner then takes an index wherever one can serve, though the tables are empty. */
const PREFER_INDEXES = ['enable_seqscan = off', 'enable_hashjoin = off', 'enable_mergejoin = off'];
const PRINT_TREES = ['debug_pretty_print = off', 'client_min_messages = log', 'debug_print_parse = on'];
const UNDEFINED_FUNCTION = '42883';

/** The result of `work`, or PostgreSQL's reason against it. The transaction can go on either way. */
async function attempt<T>(session: Transaction, work: () => Promise<T>): Promise<{ result?: T; refusal?: Refusal }> {
  await session.exec('savepoint attempt');
  try {
    return { result: await work() };
  } catch (error) {
    if (!(error instanceof Error && 'severity' in error)) throw error;
    const { code = '', hint, position } = error as Partial<Record<'code' | 'hint' | 'position', string>>;
    return { refusal: { code, message: error.message, hint, position: position ? Number(position) : undefined } };
  } finally {
    await session.exec('rollback to attempt');
  }
}

async function objectFrom<T>(session: Transaction, select: string): Promise<Record<string, T>> {
  const { rows } = await session.query<[string, T]>(select, [], { rowMode: 'array' });
  return Object.fromEntries(rows);
}

function oidsIn(tree: string, fields: readonly string[]): string {
  const found = tree.matchAll(new RegExp(String.raw`:(?:${fields.join('|')})\s+(\d{1,9})\b`, 'g'));
  return `any('{${[...new Set([...found].map(([, oid]) => oid))]}}'::oid[])`;
}

async function describe(session: Transaction, { prepare }: Question): Promise<Description> {
  const prints: string[] = [];
  const { refusal } = await attempt(session, async () => {
    await session.exec(PRINT_TREES.map((setting) => `set local ${setting}`).join(';'));
    await session.query(prepare, [], {
      onNotice: ({ message, detail }) => message === 'parse tree:' && detail && prints.push(detail),
    });
  });
  const [whole = '', tree] = prints;
  const syntax = whole.match(/\{RANGEVAR\s.*?:location\s+\d+\}/gs)?.join('');
  if (refusal || !tree) {
    const names = 'select distinct proname::text, true from pg_proc';
    const isUnknown = refusal?.code === UNDEFINED_FUNCTION && refusal.message.startsWith('function');
    const known = isUnknown ? Object.keys(await objectFrom(session, names)) : undefined;
    return { syntax, refusal, known, functions: {}, types: {}, columns: [] };
  }
  const { rows } = await session.query<{ type: string }>(
    "select format_type(unnest(result_types), null) as type from pg_prepared_statements where name = 'alone'",
  );
  return {
    syntax,
    tree,
    functions: await objectFrom(
      session,
      `select oid, json_build_object('name', proname, 'volatility', provolatile) from pg_proc where oid = ${oidsIn(tree, FUNCTION_FIELDS)}`,
    ),
    types: await objectFrom(
      session,
      `select oid, format_type(oid, null) from pg_type where oid = ${oidsIn(tree, TYPE_FIELDS)}`,
    ),
    columns: rows.map(({ type }) => type),
  };
}

async function plan(session: Transaction, { ddl, prepareWhole, samples }: Question): Promise<Planning> {
  await session.exec(ddl.join(';\n'));
  const explain = async (mode: string, values: string): Promise<PlanNode | undefined> => {
    await session.exec(`deallocate all; set local plan_cache_mode = ${mode}`);
    await session.query(prepareWhole);
    const explained = `explain (format json, costs off) execute whole(${values})`;
    const { rows } = await session.query<[[{ Plan: PlanNode }]]>(explained, [], { rowMode: 'array' });
    return rows[0]?.[0][0].Plan;
  };
  const { result } = await attempt(session, () => explain('force_custom_plan', samples));
  // A sample may not suit what the SQL does with it. What fails without the samples fails on every call.
  const { refusal } = result
    ? { refusal: undefined }
    : await attempt(session, () => explain('force_generic_plan', samples));
  const indexes = await objectFrom<string[]>(
    session,
    `select relname::text, array(select pg_get_indexdef(oid, n, false) from generate_series(1, relnatts) n)
       from pg_class where relkind = 'i' and relnamespace::regnamespace::text not like 'pg%'`,
  );
  return { plan: result, indexes, refusal: refusal && { ...refusal, position: undefined } };
}

/** It starts at the first question, which takes seconds. Each question leaves it empty. */
export class Database {
  private started: Promise<PGlite> | undefined;

  describe(question: Question): Promise<Description> {
    return this.inTransaction(question.settings, (session) => describe(session, question));
  }

  /** Planning calls functions whose arguments are constant, so this is only for SQL whose functions have been allowed. */
  plan(question: Question): Promise<Planning> {
    return this.inTransaction([...question.settings, ...PREFER_INDEXES], (session) => plan(session, question));
  }

  async close(): Promise<void> {
    const closing = this.started;
    this.started = undefined;
    await (await closing)?.close();
  }

  private async inTransaction<T>(settings: readonly string[], work: (session: Transaction) => Promise<T>): Promise<T> {
    this.started ??= import('@electric-sql/pglite').then(({ PGlite }) => PGlite.create());
    return (await this.started).transaction(async (session) => {
      await session.exec(['deallocate all', ...settings.map((setting) => `set local ${setting}`)].join(';'));
      const result = await work(session);
      await session.rollback();
      return result;
    });
  }
}
