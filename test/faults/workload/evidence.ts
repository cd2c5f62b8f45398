import pg from 'pg';
import { createRuntime, postgres } from '../../../runtime/index.js';
import { until } from '../support/until.js';
import type { Evidence } from './checker.js';
import { workload } from './system.js';

export interface Database {
  url: string;
  schema: string;
}

/** Waits until the running workers have left nothing to do, and reads what they did. It delivers nothing itself. */
export async function settle({ url, schema }: Database, release = 1, longestMs?: number) {
  const runtime = createRuntime({ registry: workload(release), store: postgres({ url, schema }) });
  const client = new pg.Client(url);
  await client.connect();
  try {
    const isIdle = async () => {
      const { consumers, views, timers, tasks } = await runtime.status();
      return timers + tasks === 0 && [...consumers, ...views].every(({ lag }) => lag === 0);
    };
    await until('everything is delivered', isIdle, longestMs).catch(async (error) => {
      throw new Error(`${error.message} ${JSON.stringify(await runtime.status())}`);
    });
    const all = async (table: string) => {
      const text = `SELECT key, value FROM ${schema}.${table} ORDER BY key`;
      return (await client.query({ text, rowMode: 'array' })).rows;
    };
    const evidence: Evidence = {
      audit: (await all('audit')).map(([, entry]) => entry),
      policy: (await all('policy')).map(([, entry]) => entry),
      profiles: Object.fromEntries(await all('profiles')),
      items: Object.fromEntries(await all('items')),
      guests: Object.fromEntries(await all('guests')),
      bookings: Object.fromEntries(await all('bookings')),
      counters: Object.fromEntries(await all('counters')),
      accounts: {},
      statements: {},
    };
    for (const [account, { balance, cents, seq }] of await all('accounts')) {
      evidence.accounts[account] = { balance: balance ?? cents / 100, seq };
      const answer = await runtime.query('Statement', { account }, { actor: null });
      if (!answer.ok) throw new Error(answer.reason);
      evidence.statements[account] = answer.result as Evidence['statements'][string];
    }
    return { evidence, deadLetters: await runtime.deadLetters.list() };
  } finally {
    await Promise.all([runtime.stop(), client.end()]);
  }
}
