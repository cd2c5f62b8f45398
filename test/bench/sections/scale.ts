// The same work on a database and on one ten times its size, and the memory that the long jobs take.
import { SYSTEM } from '../../../dist/runtime/index.js';
import { depositOn } from '../contenders/atlas.js';
import {
  drive,
  figure,
  inHost,
  median,
  names,
  newDatabase,
  peakMegabytes,
  printTable,
  seconds,
  sql,
  verify,
} from '../measure.js';
import { CALLER, openAtlas } from '../project.js';

const SIZES = [100_000, 1_000_000];
const CAPABILITIES = ['accounts', 'statements', 'archive'];
const ROUNDS = 5;
const COMMANDS_A_ROUND = 30_000;
const TIMERS_A_ROUND = 10_000;

async function file(runtime, prefix: string, count: number, reviewAt: string) {
  for (let from = 0; from < count; from += 1000) {
    const outcome = await runtime.dispatch('File', { files: names(prefix, from, 1000), reviewAt }, { actor: CALLER });
    if (!outcome.ok) throw new Error(outcome.reason);
  }
}

const JOBS = {
  'Clear a backlog': (runtime) => runtime.drain(),
  'Rebuild a view': (runtime) => runtime.rebuild('files'),
  'Fan out': (runtime) =>
    runtime.dispatch('MoveShelf', { from: 'a', to: 'b', after: null }, { actor: SYSTEM }).then(runtime.drain),
};

/** In a fresh process, so that the peak of memory is the job's own. */
export async function longJob(url: string, name: string) {
  const runtime = await openAtlas(url, CAPABILITIES, { maxDepth: 2000 });
  const took = await seconds(() => JOBS[name](runtime));
  await runtime.stop();
  return { took, megabytes: peakMegabytes() };
}

/** So many accounts, statements, files, view rows and pending timers, and twice as many facts. */
async function fill(serverUrl: string, size: number) {
  const url = await newDatabase(serverUrl);
  const jobs = {};
  async function measure(name: string) {
    const { took, megabytes } = await inHost(new URL(import.meta.url), 'longJob', url, name);
    jobs[name] = { rate: size / took, megabytes };
  }
  const runtime = await openAtlas(url, CAPABILITIES);
  await file(runtime, 'f', size, '2100-01-01T00:00:00Z');
  await runtime.drain();
  await measure('Rebuild a view');
  await measure('Fan out');
  for (let from = 0; from < size; from += 1000)
    await Promise.all(names('a', from, 1000).map((account) => depositOn(runtime)(account)));
  await measure('Clear a backlog');
  verify(
    'the moved files',
    (await sql(url, `SELECT count(*) FROM atlas.files WHERE value ->> 'shelf' = 'b'`))[0].count,
    size,
  );
  verify('the statements', (await sql(url, 'SELECT count(*) FROM atlas.statements'))[0].count, size);
  return { size, url, runtime, jobs, rounds: [] };
}

async function round({ size, runtime }, number: number) {
  const { rate: commands } = await drive(
    { callers: 64, records: size, commands: COMMANDS_A_ROUND },
    depositOn(runtime),
  );
  const reactions = COMMANDS_A_ROUND / (await seconds(runtime.drain));
  await file(runtime, `due${number}-`, TIMERS_A_ROUND, '2020-01-01T00:00:00Z');
  return { commands, reactions, timers: TIMERS_A_ROUND / (await seconds(runtime.drain)) };
}

export async function scale(serverUrl: string) {
  const databases = [];
  for (const size of SIZES) databases.push(await fill(serverUrl, size));
  // What autovacuum would still be doing after such a bulk load is not part of the steady state.
  for (const { url } of databases) await sql(url, 'VACUUM ANALYZE');
  for (let number = 0; number <= ROUNDS; number++)
    for (const database of databases) database.rounds.push(await round(database, number));
  for (const { runtime, size } of databases) {
    verify('the pending timers', (await runtime.status()).timers, size);
    await runtime.stop();
  }
  const row = (label: string, rates: number[], notes = ['', '']) => [
    label,
    ...rates.map((rate, at) => figure(rate) + notes[at]),
    `${Math.round((rates[1] / rates[0]) * 100)}%`,
  ];
  const steady = Object.entries({
    commands: 'Commands, 64 callers',
    reactions: 'Reactions',
    timers: 'Timers released and delivered',
  });
  printTable(
    'Scale',
    ['A second (peak memory)', ...SIZES.map((size) => size.toLocaleString('en')), 'Rate kept'],
    [
      ...steady.map(([field, label]) =>
        row(
          label,
          databases.map(({ rounds }) => median(rounds.slice(1).map((result) => result[field]))),
        ),
      ),
      ...Object.keys(JOBS).map((name) =>
        row(
          name,
          databases.map(({ jobs }) => jobs[name].rate),
          databases.map(({ jobs }) => ` (${figure(jobs[name].megabytes)} MB)`),
        ),
      ),
    ],
  );
}
