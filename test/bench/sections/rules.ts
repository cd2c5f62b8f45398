// What a checked page costs: in a command, beside the transaction that one would write by hand, and in a reaction.
import { RECORDS } from '../contenders/contender.js';
import { atDistance } from '../distance.js';
import { figure, median, newDatabase, percentile, printTable, seconds, spawnHost, sql, verify } from '../measure.js';
import { accepted, CALLER, openAtlas, runtimePg } from '../project.js';

const ROUNDS = 3;
const ROUND_MS = 1000;
const DELAYS_MS = [0, 2];
const FACTS = 10_000;

const TABLES = { 'by-hand': 'bookings', atlas: 'atlas.bookings' };
const WORKLOADS = { '10,000 rooms': RECORDS, 'One room': 1 };

async function enter(serverUrl: string, name: string) {
  const url = await newDatabase(serverUrl);
  const host = spawnHost(new URL('../contenders/bookers.ts', import.meta.url));
  await host.call('open', name, url);
  let booked = 1;
  return {
    async round(records: number) {
      const { latencies, failed, rate } = await host.call('run', { callers: 64, records, ms: ROUND_MS });
      booked += latencies.length;
      verify(`${name}'s failures`, failed, 0);
      verify(`${name}'s bookings`, (await sql(url, `SELECT count(*) FROM ${TABLES[name]}`))[0].count, booked);
      return { rate, p99: percentile(latencies, 0.99) };
    },
    leave: () => host.call('close').then(host.end),
  };
}

async function commands(serverUrl: string, delayMs: number) {
  const { url, roundTripMs, end } = await atDistance(serverUrl, delayMs);
  const entrants = await Promise.all(Object.keys(TABLES).map((name) => enter(url, name)));
  const rows = [];
  for (const [label, rooms] of Object.entries(WORKLOADS)) {
    const results = entrants.map(() => []);
    for (let round = 0; round <= ROUNDS; round++)
      for (const [at, entrant] of entrants.entries()) results[at].push(await entrant.round(rooms));
    // The first round only warms up.
    const middle = (field: string) => results.map((rounds) => median(rounds.slice(1).map((round) => round[field])));
    const [rates, p99s] = [middle('rate'), middle('p99')];
    const cells = rates.map((rate, at) => `${figure(rate)} (${figure(p99s[at])} ms)`);
    rows.push([label, `${figure(roundTripMs)} ms`, ...cells, `${figure(rates[1] / rates[0])} ×`]);
  }
  for (const entrant of entrants) await entrant.leave();
  await end();
  return rows;
}

/** How often `pg` calls these two: once for each statement that it sends, and once for each row that it gets. */
async function counting(work: () => Promise<unknown>) {
  const { prototype } = runtimePg.Query;
  const originals = { submit: prototype.submit, handleDataRow: prototype.handleDataRow };
  const calls = { submit: 0, handleDataRow: 0 };
  for (const [name, original] of Object.entries(originals)) {
    prototype[name] = function (...parameters) {
      calls[name]++;
      return original.apply(this, parameters);
    };
  }
  const took = await seconds(work);
  Object.assign(prototype, originals);
  return { took, statements: calls.submit, rows: calls.handleDataRow };
}

async function reaction(serverUrl: string, label: string, queues: number) {
  const url = await newDatabase(serverUrl);
  const runtime = await openAtlas(url, ['queues']);
  const rounds = [];
  // The first round warms up, and fills the pages.
  for (let round = 0; round < 2; round++) {
    for (let from = 0; from < FACTS; from += 1000) {
      const input = { queues: Array.from({ length: 1000 }, (_, at) => `q${(from + at) % queues}`) };
      accepted(await runtime.dispatch('Arrive', input, { actor: CALLER }));
    }
    rounds.push(await counting(runtime.drain));
  }
  await runtime.stop();
  verify('the tickets', (await sql(url, 'SELECT count(DISTINCT value) FROM atlas.tickets'))[0].count, 2 * FACTS);
  const { took, statements, rows } = rounds[1];
  return [label, figure(FACTS / took), figure(rows / FACTS), figure(statements / FACTS)];
}

export async function rules(serverUrl: string) {
  const rows = [];
  for (const delayMs of DELAYS_MS) rows.push(...(await commands(serverUrl, delayMs)));
  printTable('A checked page', ['Commands a second (p99)', 'Round trip', 'By hand', 'Atlas', 'Atlas / by hand'], rows);
  printTable(
    'A reaction with a page',
    ['Facts over', 'Reactions a second', 'Rows fetched for each', 'Statements for each'],
    [await reaction(serverUrl, '1,000 prefixes', 1000), await reaction(serverUrl, 'One prefix', 1)],
  );
}
