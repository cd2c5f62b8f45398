import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { describe, inject } from 'vitest';
import { findBinaries } from './cluster.js';

/** The shared test server; null where the machine has no PostgreSQL. */
export const postgresUrl = inject('postgresUrl') as string;

export const describePostgres = describe.skipIf(!postgresUrl);

export function freshName() {
  return `test_${randomBytes(6).toString('hex')}`;
}

/** Runs one statement on a connection of its own. */
export async function sql(text: string, values?: unknown[], url = postgresUrl) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** The URL of a new, empty database, for what cannot be given a schema. */
export async function freshDatabase() {
  const name = freshName();
  await sql(`CREATE DATABASE ${name}`);
  return new URL(name, postgresUrl).href;
}

/** Runs one of PostgreSQL's programs, and gives what it printed. */
export function tool(name: string, args: string[], input?: string) {
  const running = promisify(execFile)(join(findBinaries() as string, name), args, { maxBuffer: 2 ** 26 });
  running.child.stdin?.end(input);
  return running.then(({ stdout }) => stdout);
}
