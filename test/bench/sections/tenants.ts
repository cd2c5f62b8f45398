// What tenancy and partitions cost a command, beside the same command without them.
import {
  drive,
  figure,
  median,
  newDatabase,
  percentile,
  printTable,
  seconds,
  spawnHost,
  sql,
  verify,
} from '../measure.js';
import { type Layout, openFirms } from '../tenancy.js';

const ROUNDS = 5;
const ROUND_MS = 1500;

let firms: Awaited<ReturnType<typeof openFirms>>;
let accepted = 0;

/** These three run in a process of their own for each layout. */
export async function enter(url: string, layout: Layout) {
  firms = await openFirms(url, ['accounts'], layout);
  await firms.fill();
  accepted = layout.records;
  await firms.runtime.drain();
  await sql(url, 'VACUUM ANALYZE');
  await firms.runtime.start();
}

export async function round(records: number) {
  const before = process.cpuUsage();
  const { latencies, failed, rate } = await drive({ callers: 64, records, ms: ROUND_MS }, firms.deposit);
  const settling = await seconds(firms.runtime.drain);
  const { user, system } = process.cpuUsage(before);
  verify('the failed commands', failed, 0);
  accepted += latencies.length;
  return {
    rate: latencies.length / (latencies.length / rate + settling),
    p99: percentile(latencies, 0.99),
    cpu: (user + system) / latencies.length,
  };
}

export async function leave() {
  await firms.runtime.stop();
  verify('the balances', await firms.sum('accounts', `(value -> 'balance')::int`), accepted);
  verify('the facts', await firms.sum('"atlas$log"', '1'), accepted);
}

/** The first layout is what the others are compared with. */
async function compare(serverUrl: string, title: string, layouts: Record<string, Layout>) {
  const entrants = [];
  for (const [label, layout] of Object.entries(layouts)) {
    const host = spawnHost(new URL(import.meta.url));
    await host.call('enter', await newDatabase(serverUrl), layout);
    entrants.push({ label, layout, host, rounds: [] });
  }
  for (let count = 0; count <= ROUNDS; count++)
    for (const { host, layout, rounds } of entrants) rounds.push(await host.call('round', layout.records));
  for (const { host } of entrants) await host.call('leave').finally(host.end);
  // The first round only warms up.
  const middle = ({ rounds }, field: string) => median(rounds.slice(1).map((result) => result[field]));
  printTable(
    title,
    ['64 callers', 'Commands a second (p99)', 'Rate kept', "The process's CPU for each"],
    entrants.map((entrant) => [
      entrant.label,
      `${figure(middle(entrant, 'rate'))} (${figure(middle(entrant, 'p99'))} ms)`,
      `${Math.round((100 * middle(entrant, 'rate')) / middle(entrants[0], 'rate'))}%`,
      `${figure(middle(entrant, 'cpu'))} µs`,
    ]),
  );
}

export function tenants(serverUrl: string, records = 10_000) {
  return compare(serverUrl, 'Tenants', {
    'Without tenancy': { records },
    '1,000 tenants, 1 partition': { records, tenants: 1000, partitions: 1 },
    '1,000 tenants, 8 partitions': { records, tenants: 1000, partitions: 8 },
    '1,000 tenants, 64 partitions': { records, tenants: 1000, partitions: 64 },
  });
}

export function manyTenants(serverUrl: string, records = 100_000) {
  const count = records.toLocaleString('en');
  return compare(serverUrl, 'Many tenants', {
    [`Without tenancy, ${count} records`]: { records },
    [`${count} tenants, 1 partition`]: { records, tenants: records, partitions: 1 },
  });
}
