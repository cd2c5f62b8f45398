// The measured command on the same records, with or without tenants.
import type { Outcome } from '../../dist/runtime/index.js';
import { sql } from './measure.js';
import { accepted, CALLER, createAtlas } from './project.js';

export interface Layout {
  /** In all. Record n is the tenant n % tenants's. */
  records: number;
  tenants?: number;
  partitions?: number;
}

const FILLERS = 256;
const MOST_TRIES = 20;

/** Each connection's first commit in each partition is slow, so at first some commands may be shed. */
async function times(count: number, send: (at: number) => Promise<Outcome>) {
  let next = 0;
  async function caller() {
    while (next < count) {
      const at = next++;
      let outcome = await send(at);
      for (let tries = 1; !outcome.ok && outcome.code === 'unavailable' && tries < MOST_TRIES; tries++)
        outcome = await send(at);
      accepted(outcome);
    }
  }
  await Promise.all(Array.from({ length: FILLERS }, caller));
}

export async function openFirms(url: string, capabilities: string[], layout: Layout, options = {}) {
  const { records, tenants, partitions = 1 } = layout;
  const runtime = await createAtlas(
    url,
    ['staff', ...capabilities],
    { partitions, ...options },
    tenants ? 'tenants' : 'first',
  );
  await runtime.migrate();
  const schemas = Array.from({ length: partitions }, (_, at) => (at === 0 ? 'atlas' : `atlas$p${at}`));

  function depositAt(record: number) {
    const input = { account: `a${Math.floor(record / (tenants ?? 1))}`, amount: 1 };
    const tenant = tenants && `t${record % tenants}`;
    return runtime.dispatch('Deposit', input, { actor: CALLER, tenant });
  }

  const found = () => times(tenants ?? 0, (at) => runtime.dispatch('Found', {}, { actor: CALLER, tenant: `t${at}` }));

  return {
    runtime,
    found,
    /** Founds every tenant, and makes every record with one deposit. */
    fill: () => found().then(() => times(records, depositAt)),
    /** Takes a record's name as `drive` gives it. */
    deposit: (name: string) => depositAt(Number(name.slice(1))).then(accepted),
    /** Of an SQL expression, over a table in all partitions. */
    async sum(table: string, expression: string) {
      const parts = schemas.map((schema) => `SELECT ${expression} AS n FROM "${schema}".${table}`);
      return Number((await sql(url, `SELECT sum(n) FROM (${parts.join(' UNION ALL ')}) parts`))[0].sum);
    },
  };
}
