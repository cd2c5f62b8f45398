import { Unwritable } from '../errors.js';
import type { Driver } from './driver.js';
import { FORMAT_VERSION } from './migrations.js';
import { dollarQuoted, ownName } from './sql.js';

/** A full database still takes the writes that fit between its rows, so one success says little. */
const FULL_FOR_MS = 10_000;
const TRIAL_BYTES = 256 * 1024;

/** Fails as a commit would, and changes nothing. */
export async function checkWritable(driver: Driver, schema: string): Promise<void> {
  const { fullAt } = driver;
  if (fullAt !== undefined && performance.now() - fullAt < FULL_FOR_MS)
    throw new Unwritable('the database is full: a write has just failed for lack of space');
  const trial = `PERFORM ${ownName(schema, 'append')}(0, repeat(' ', ${TRIAL_BYTES}), ${FORMAT_VERSION});
    RAISE no_data_found; EXCEPTION WHEN no_data_found THEN NULL;`;
  // A read-only session refuses the first statement, and wraparound protection the second.
  const body = `BEGIN
    DELETE FROM ${ownName(schema, 'mark')} WHERE false;
    PERFORM pg_current_xact_id();
    ${fullAt === undefined ? '' : trial}
  END`;
  await driver.query(`DO ${dollarQuoted(body)}`);
  if (driver.fullAt === fullAt) driver.fullAt = undefined;
}
