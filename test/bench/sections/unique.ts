// A release that adds `unique:` is migrated while the release before it goes on writing.
import { setTimeout as sleep } from 'node:timers/promises';
import { figure, newDatabase, peakMegabytes, pick, printTable, seconds, spawnHost, sql, verify } from '../measure.js';
import { CALLER, createAtlas, fillTable, openAtlas } from '../project.js';
import { listRefusals, p99, steady } from '../steady.js';

const RATE = 500;
const WARM_UP_MS = 2000;
const PHASE_MS = 4000;

/** In a process of its own, so that the peak of memory is the migration's. */
export async function migrate(url: string) {
  const runtime = await createAtlas(url, ['members'], { log() {} }, 'next');
  const took = await seconds(() => runtime.migrate());
  const megabytes = peakMegabytes();
  const { code } = await runtime.dispatch('SetEmail', { member: 'late', email: 'M0@example.com' }, { actor: CALLER });
  if (code !== 'email-taken') throw new Error(`A duplicate was answered ${code ?? 'ok'}.`);
  await runtime.stop();
  return { took, megabytes };
}

export async function unique(serverUrl: string, records = 1_000_000) {
  const url = await newDatabase(serverUrl);
  const host = spawnHost(new URL(import.meta.url));
  const runtime = await openAtlas(url, ['members']);
  await fillTable(url, 'members', 'm', records, `jsonb_build_object('email', 'm' || n || '@example.com')`);
  await sql(url, 'VACUUM ANALYZE');
  await runtime.start();
  let writes = 0;
  function write() {
    const changed = pick('m', records);
    // Every other write adds a record. The first record keeps its email, for the duplicate that is tried afterwards.
    const member = ++writes % 2 === 0 || changed === 'm0' ? `new${writes}` : changed;
    return runtime.dispatch('SetEmail', { member, email: `new${writes}@example.com` }, { actor: CALLER });
  }
  await steady(RATE, sleep(WARM_UP_MS), write);
  const before = await steady(RATE, sleep(PHASE_MS), write);
  const migrating = host.call('migrate', url);
  const during = await steady(RATE, migrating, write);
  const after = await steady(RATE, sleep(PHASE_MS), write);
  await Promise.all([runtime.stop(), host.end()]);
  const [{ members, claims }] = await sql(
    url,
    `SELECT (SELECT count(*) FROM atlas.members) AS members,
      (SELECT count(DISTINCT value ->> 'key') FROM atlas."atlas$claims") AS claims`,
  );
  verify('the records with a claim', claims, Number(members));
  const { took, megabytes } = await migrating;
  const row = (label: string, answers, ...migration: string[]) => [
    label,
    `${figure(p99(answers))} ms`,
    `${figure(answers.latencies.reduce((longest, ms) => Math.max(longest, ms), 0))} ms`,
    listRefusals(answers),
    ...migration,
  ];
  printTable(
    `Adding a unique value to ${records.toLocaleString('en')} records`,
    ['Migration', "Writers' p99", 'Slowest write', 'Refused', 'Time', 'Peak memory'],
    [
      row('Before', before, '', ''),
      row('During', during, `${figure(took)} s`, `${figure(megabytes)} MB`),
      row('After', after, '', ''),
    ],
  );
}
