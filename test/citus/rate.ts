// `npm run bench:citus`. Commands a second on CITUS_URL, beside a plain PostgreSQL of its own. It prints the table of docs/scaling.md.
import { randomBytes } from 'node:crypto';
import { createRuntime, postgres } from '../../runtime/index.js';
import { drive, figure, median, names, percentile, printTable, seconds, sql, verify } from '../bench/measure.js';
import { startCluster } from '../support/cluster.js';
import { registryOf } from '../support/registry.js';

const ROUNDS = 3;
const ROUND_MS = 1000;
const RECORDS = 10_000;
const actor = { id: 'ada', roles: [] };

const spec = `
capability: accounts
owns:
  accounts: { record: { balance: int } }
  staff: { record: { roles: [string] } }
emits: { Deposited: { account: string } }
commands:
  Join: { access: ACCESS, overwrites: [staff], examples: [{ name: joins, input: {}, expect: { writes: [staff/ada] } }] }
  Deposit:
    access: user
    input: { account: string }
    reads: { account: { from: accounts, key: input.account } }
    emits: [Deposited]
    examples: [{ name: deposits, input: { account: a }, expect: { emits: [Deposited] } }]
`;

const commands = {
  Join: (_context, d) => d.accept({ write: [d.write('staff', actor.id, { roles: [] })] }),
  Deposit: ({ input, state }, d) =>
    d.accept({
      write: [d.write('accounts', input.account, { balance: (state.account?.balance ?? 0) + 1 })],
      emit: [d.fact('Deposited', input)],
    }),
};

const WORKLOADS = {
  '1 caller': { callers: 1, tenants: 0, partitions: 1 },
  '64 callers': { callers: 64, tenants: 0, partitions: 1 },
  '64 callers, 100 tenants in 8 partitions': { callers: 64, tenants: 100, partitions: 8 },
};

async function enter(url: string, { callers, tenants, partitions }: (typeof WORKLOADS)['1 caller']) {
  const schema = `rate_${randomBytes(6).toString('hex')}`;
  const schemas = [schema, ...names(`${schema}$p`, 1, partitions - 1)].map((name) => `"${name}"`);
  const registry = registryOf(
    { spec: spec.replace('ACCESS', tenants ? 'guest' : 'user'), handlers: { commands } },
    ...(tenants ? [{ spec: 'tenancy: { members: staff }', file: 'common.shapes.yaml' }] : []),
  );
  const runtime = createRuntime({ registry, store: postgres({ url, schema, partitions }) });
  let accepted = 0;
  async function send(type: string, input: object, at: number) {
    const outcome = await runtime.dispatch(type, input, { actor, tenant: tenants ? `t${at % tenants}` : undefined });
    if (!outcome.ok) throw new Error(outcome.reason);
  }
  async function deposit(account: string) {
    await send('Deposit', { account }, Number(account.slice(1)));
    accepted++;
  }
  const total = async (select: string) => {
    const parts = await Promise.all(
      schemas.map((one) =>
        sql(
          url,
          select.replace('$$', () => one),
        ),
      ),
    );
    return parts.reduce((sum, [{ total }]) => sum + Number(total), 0);
  };
  return {
    async fill() {
      await runtime.start();
      await Promise.all(Array.from({ length: tenants }, (_, at) => send('Join', {}, at)));
      for (let from = 0; from < RECORDS; from += 1000) await Promise.all(names('a', from, 1000).map(deposit));
    },
    async round() {
      const { latencies, failed, rate } = await drive({ callers, records: RECORDS, ms: ROUND_MS }, deposit);
      const settling = await seconds(runtime.drain);
      verify('Failures', failed, 0);
      return { rate: latencies.length / (latencies.length / rate + settling), p99: percentile(latencies, 0.99) };
    },
    async check() {
      verify('Balances', await total(`SELECT sum((value -> 'balance')::int) AS total FROM $$.accounts`), accepted);
      verify('Facts', await total('SELECT count(*) AS total FROM $$."atlas$log"'), accepted);
    },
    async leave() {
      await runtime.stop();
      for (const one of schemas) await sql(url, `DROP SCHEMA IF EXISTS ${one} CASCADE`);
    },
  };
}

async function compare(urls: string[], workload: (typeof WORKLOADS)['1 caller']) {
  const entrants = await Promise.all(urls.map((url) => enter(url, workload)));
  const results = entrants.map(() => [] as { rate: number; p99: number }[]);
  try {
    for (const entrant of entrants) await entrant.fill();
    // The first round only warms up.
    for (let round = 0; round <= ROUNDS; round++)
      for (const [at, entrant] of entrants.entries()) results[at].push(await entrant.round());
    for (const entrant of entrants) await entrant.check();
  } finally {
    for (const entrant of entrants) await entrant.leave();
  }
  const middle = (field: 'rate' | 'p99') => results.map((rounds) => median(rounds.slice(1).map((one) => one[field])));
  const [rates, p99s] = [middle('rate'), middle('p99')];
  return [...rates.map((rate, at) => `${figure(rate)} (${figure(p99s[at])} ms)`), `${figure(rates[1] / rates[0])} ×`];
}

const citusUrl = process.env.CITUS_URL;
if (!citusUrl) {
  console.error('Set CITUS_URL to the coordinator of a Citus cluster. See docs/scaling.md.');
  process.exit(2);
}
const [{ fsync, sharding }] = await sql(
  citusUrl,
  `SELECT current_setting('fsync') AS fsync, current_setting('citus.enable_schema_based_sharding', true) AS sharding`,
);
if (sharding !== 'on') {
  console.error('On CITUS_URL, citus.enable_schema_based_sharding is not on, so no worker would be used.');
  process.exit(2);
}
const plain = await startCluster({ fsync });
try {
  const rows = [];
  for (const [label, workload] of Object.entries(WORKLOADS))
    rows.push([label, ...(await compare([plain.url, citusUrl], workload))]);
  printTable(`With fsync ${fsync}`, ['Commands a second (p99)', 'PostgreSQL', 'Citus', 'Citus / PostgreSQL'], rows);
} finally {
  await plain.destroy();
}
