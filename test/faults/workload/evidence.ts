import pg from 'pg';
import { createRuntime, postgres } from '../../../runtime/index.js';
import { firstChoice } from '../../../runtime/tenants/directory.js';
import { range, until } from '../support/until.js';
import type { Evidence, Findings } from './checker.js';
import { CLERK } from './office.js';
import { workload } from './system.js';
import { NO_TENANT, schemaOf } from './tenants.js';

export interface Database {
  url: string;
  schema: string;
  /** With it, the system has tenants. */
  partitions?: number;
}

const JOURNALS = ['audit', 'policy'];
const COLLECTIONS = ['profiles', 'items', 'guests', 'bookings', 'counters', 'accounts'];

const noEvidence = () =>
  Object.fromEntries([
    ...JOURNALS.map((name) => [name, []]),
    ...[...COLLECTIONS, 'statements'].map((name) => [name, {}]),
  ]) as Evidence;

/** Reads the tables themselves, so that a record under the wrong tenant, or in the wrong partition, cannot hide. */
async function readTables(client: pg.Client, { schema, partitions }: Database, tenants: string[]): Promise<Findings> {
  const byTenant = new Map(tenants.map((tenant) => [tenant, noEvidence()]));
  const strays: string[] = [];
  const all = async (table: string, partition = 0) => {
    const text = `SELECT key, value FROM "${schemaOf(schema, partition)}".${table} ORDER BY key`;
    return (await client.query({ text, rowMode: 'array' })).rows;
  };
  for (const partition of range(partitions ?? 1)) {
    for (const table of [...JOURNALS, ...COLLECTIONS]) {
      for (const [stored, value] of await all(table, partition)) {
        const [tenant, key] = partitions ? stored.split(/\/(.*)/) : [NO_TENANT, stored];
        const found = firstChoice(tenant, partitions ?? 1) === partition && byTenant.get(tenant)?.[table];
        if (!found) strays.push(`${table} ${stored} in partition ${partition}`);
        else if (Array.isArray(found)) found.push(value);
        else found[key] = value;
      }
    }
  }
  if (!partitions) return { byTenant, strays };
  for (const evidence of byTenant.values()) evidence.office = { journal: [], turnover: {} };
  for (const [key, entry] of await all('office'))
    byTenant.get(entry.tenant)?.office?.journal.push(entry) ?? strays.push(`office ${key} for ${entry.tenant}`);
  return { byTenant, strays };
}

/** Waits until the running workers have left nothing to do, and reads what they did. It delivers nothing itself. */
export async function settle(database: Database, { release = 1, tenants = [NO_TENANT], longestMs = 90_000 } = {}) {
  const hasTenants = database.partitions !== undefined;
  const runtime = createRuntime({ registry: workload(release, hasTenants), store: postgres(database) });
  const client = new pg.Client(database.url);
  await client.connect();
  async function ask(type: string, account: string, tenant?: string) {
    const answer = await runtime.query(type, { account }, tenant ? { actor: CLERK, tenant } : { actor: null });
    if (!answer.ok) throw new Error(answer.reason);
    return answer.result;
  }
  try {
    const isIdle = async () => {
      const { consumers, views, timers, tasks } = await runtime.status();
      return timers + tasks === 0 && [...consumers, ...views].every(({ lag }) => lag === 0);
    };
    await until('everything is delivered', isIdle, longestMs).catch(async (error) => {
      throw new Error(`${error.message} ${JSON.stringify(await runtime.status())}`);
    });
    const findings = await readTables(client, database, tenants);
    const everyAccount = new Set<string>();
    const readStatements = async ([tenant, { accounts, statements }]: [string, Evidence]) => {
      for (const [account, { balance, cents, seq }] of Object.entries(accounts)) {
        accounts[account] = { balance: balance ?? cents / 100, seq };
        statements[account] = await ask('Statement', account, tenant);
        everyAccount.add(account);
      }
    };
    await Promise.all([...findings.byTenant].map(readStatements));
    for (const account of hasTenants ? everyAccount : []) {
      for (const [tenant, row] of Object.entries((await ask('Turnover', account)).tenants)) {
        const turnover = findings.byTenant.get(tenant)?.office?.turnover;
        if (turnover) turnover[account] = row;
        else findings.strays.push(`the turnover of ${account} for ${tenant}`);
      }
    }
    return { findings, deadLetters: await runtime.deadLetters.list() };
  } finally {
    await Promise.all([runtime.stop(), client.end()]);
  }
}
