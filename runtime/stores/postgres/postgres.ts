import type { Pool } from 'pg';
import type { Store } from '../store.js';
import { fitIdentifier } from '../table.js';
import { PgDriver } from './pg-driver.js';
import { DEFAULT_SCHEMA, schemaOf } from './sql.js';
import { sqlStore } from './sql-store.js';

export const MOST_PARTITIONS = 256;

export interface PostgresOptions {
  /** A connection string, for a pool that the store opens and closes. */
  readonly url?: string | undefined;
  /** Your own pool, in place of `url`. The store never ends it. */
  readonly pool?: Pool;
  /** The size of the pool that is opened for `url`. */
  readonly poolSize?: number;
  readonly schema?: string;
  /** Over how many schemas to spread tenants. It can grow, and never shrinks. */
  readonly partitions?: number | undefined;
  /** How long to wait for a connection and a statement's answer. */
  readonly timeoutMs?: number;
  /** With `false`, no connection listens for other processes' commits, and only polling finds them. */
  readonly listen?: boolean;
}

export function postgres(options: PostgresOptions): Store {
  const {
    url,
    pool,
    poolSize = 10,
    schema = DEFAULT_SCHEMA,
    timeoutMs = 10_000,
    listen = true,
    partitions = 1,
  } = options;
  if (!url === !pool) {
    throw new TypeError(
      'postgres() needs either `url` or `pool`. If the url comes from DATABASE_URL, check that it is set.',
    );
  }
  if (fitIdentifier(schema) !== schema) throw new TypeError('postgres(): `schema` must be a name of 1 to 63 bytes.');
  if (!Number.isInteger(partitions) || partitions < 1 || partitions > MOST_PARTITIONS)
    throw new TypeError(`postgres(): \`partitions\` must be a whole number from 1 to ${MOST_PARTITIONS}.`);
  const last = schemaOf(schema, partitions - 1);
  if (schemaOf(schema, 0) !== schema || fitIdentifier(last) !== last)
    throw new TypeError(
      'postgres(): `schema` must leave room for `$p` and the number of a partition, and not end in those.',
    );
  if (!(timeoutMs > 0 && timeoutMs < 2 ** 29))
    throw new TypeError('postgres(): `timeoutMs` must be a positive number.');
  const ownPool = {
    connectionString: url,
    max: poolSize,
    // A little later than the store's own limit, which words the failure.
    connectionTimeoutMillis: timeoutMs + 100,
    keepAlive: true,
    allowExitOnIdle: true,
  };
  return sqlStore(new PgDriver({ pool: pool ?? ownPool, schema, timeoutMs, listen }), schema, partitions);
}
