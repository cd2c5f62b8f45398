// What one trouble does to the commands and queries that have nothing to do with it.
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { RECORDS } from '../contenders/contender.js';
import {
  figure,
  inHost,
  median,
  names,
  newDatabase,
  pick,
  printTable,
  seconds,
  spawnHost,
  sql,
  verify,
} from '../measure.js';
import { accepted, CALLER, createAtlas, fillTable, openAtlas } from '../project.js';
import { toil } from '../specs/chores.decide.js';
import { type Answers, listRefusals, p99, steady, summary } from '../steady.js';

const CAPABILITIES = ['accounts', 'statements', 'archive', 'chores', 'loans'];
const RATE = 200;
const AFFECTED_RATE = 20;
const WARM_UP_MS = 2000;
const QUIET_MS = 5000;
/** Longer than a command waits for a lock. */
const LOCKED_MS = 6000;
const BACKLOG = { facts: 500, ms: 12 };
const HANGING = { tasks: 100, ms: 4000 };

const AS_CALLER = { actor: CALLER };
/** The troubles are meant, so their warnings are no news. */
const OPTIONS = { log() {} };

async function holding<T>(url: string, statements: string, work: () => Promise<T>) {
  const client = new pg.Client(url);
  await client.connect();
  await client.query(statements);
  return work().finally(() => client.end());
}

/** As pg_dump does: one snapshot, and the weakest lock on every table. */
const BACKUP = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; DO $$ BEGIN EXECUTE (
  SELECT format('LOCK %s IN ACCESS SHARE MODE', string_agg(format('atlas.%I', tablename), ', '))
  FROM pg_tables WHERE schemaname = 'atlas'); END $$`;

async function roundsFor(ms: number) {
  const [rounds, times] = [2_000_000, []];
  for (let trial = 0; trial < 9; trial++) times.push(await seconds(() => toil(rounds)));
  return Math.round((rounds * ms) / (median(times) * 1000));
}

/** In a process of its own. */
export async function startNextRelease(url: string) {
  const runtime = await createAtlas(url, CAPABILITIES, OPTIONS, 'next');
  const took = await seconds(() => runtime.start());
  const firstPage = await seconds(async () =>
    verify('the first page', accepted(await runtime.query('Loans', { owner: 'o1' }, AS_CALLER)).count, 10),
  );
  await runtime.stop();
  return `Started in ${figure(took)} s; its first page took ${figure(firstPage * 1000)} ms`;
}

/** Each ends with its trouble, and says what became of the work that it did concern. */
function troubles(runtime, url: string, records: number, rounds: number, nextRelease) {
  const size = records.toLocaleString('en');
  return {
    async 'A locked row'() {
      const deposit = () => runtime.dispatch('Deposit', { account: 'locked', amount: 1 }, AS_CALLER);
      accepted(await deposit());
      const lock = `BEGIN; SELECT FROM atlas.accounts WHERE key = 'locked' FOR UPDATE`;
      const answers = await steady(
        AFFECTED_RATE,
        holding(url, lock, () => sleep(LOCKED_MS)),
        deposit,
      );
      return `${answers.latencies.length} commands on the row got through afterwards; refused: ${listRefusals(answers)}`;
    },
    async [`${BACKLOG.facts} facts for a handler of ${BACKLOG.ms} ms`]() {
      const chores = names('c', 0, BACKLOG.facts);
      accepted(await runtime.dispatch('Pile', { chores, rounds }, AS_CALLER));
      const took = await seconds(async () => {
        for (let look = 0; look < 1200 && !(await runtime.read('chores', chores.at(-1))); look++) await sleep(100);
      });
      verify('the chores', (await sql(url, 'SELECT count(*) FROM atlas.chores'))[0].count, BACKLOG.facts);
      return `Cleared in ${figure(took)} s`;
    },
    async [`A rebuild of ${size} rows during a backup`]() {
      const rebuilding = holding(url, BACKUP, () => seconds(() => runtime.rebuild('files')));
      const locate = () => runtime.query('Locate', { file: pick('f', records) }, AS_CALLER);
      const readers = await steady(AFFECTED_RATE, rebuilding, locate);
      return `Rebuilt in ${figure(await rebuilding)} s; its readers' p99 was ${summary(readers)}`;
    },
    [`An upgrade of ${size} records`]: () => nextRelease.call('startNextRelease', url),
    // Last, because they never end.
    async [`${HANGING.tasks} hanging tasks`]() {
      accepted(await runtime.dispatch('Call', { tasks: HANGING.tasks }, AS_CALLER));
      await sleep(HANGING.ms);
      verify('the tasks', (await runtime.status()).tasks, HANGING.tasks);
      return 'None ended';
    },
  };
}

async function fill(runtime, url: string, records: number) {
  await fillTable(url, 'accounts', 'a', RECORDS, `'{"balance":0}'`);
  await fillTable(url, 'loans', 'l', records, `jsonb_build_object('owner', 'o' || n / 10, 'returned', false)`);
  for (let from = 0; from < records; from += 1000) {
    const input = { files: names('f', from, Math.min(1000, records - from)), reviewAt: '2100-01-01T00:00:00Z' };
    accepted(await runtime.dispatch('File', input, AS_CALLER));
  }
  await runtime.drain();
  await sql(url, 'VACUUM ANALYZE');
}

/** In a process of its own, which ends without waiting for the hanging tasks. */
export async function measure(url: string, records: number) {
  const nextRelease = spawnHost(new URL(import.meta.url));
  const runtime = await openAtlas(url, CAPABILITIES, OPTIONS);
  await fill(runtime, url, records);
  const rounds = await roundsFor(BACKLOG.ms);
  await runtime.start();
  const beside = (trouble: Promise<unknown>) =>
    Promise.all([
      steady(RATE, trouble, () => runtime.dispatch('Deposit', { account: pick('a', RECORDS), amount: 1 }, AS_CALLER)),
      steady(RATE, trouble, () => runtime.query('Balance', { account: pick('a', RECORDS) }, AS_CALLER)),
    ]);
  await beside(sleep(WARM_UP_MS));
  const quiet = await beside(sleep(QUIET_MS));
  const isWithinAim = (answers: Answers, at: number) =>
    Object.keys(answers.refusals).length === 0 && p99(answers) <= Math.max(100, 3 * p99(quiet[at]));
  const rows = [['Quiet', ...quiet.map(summary), '', '']];
  for (const [label, trouble] of Object.entries(troubles(runtime, url, records, rounds, nextRelease))) {
    const running = trouble();
    const troubled = await beside(running);
    rows.push([label, ...troubled.map(summary), troubled.every(isWithinAim) ? 'yes' : 'no', await running]);
  }
  await nextRelease.end();
  return rows;
}

export async function trouble(serverUrl: string, records = 100_000) {
  printTable(
    'Trouble',
    ['Beside', 'Commands, p99', 'Queries, p99', 'Within the aim', 'The trouble itself'],
    await inHost(new URL(import.meta.url), 'measure', await newDatabase(serverUrl), records),
  );
}
