import { OUTDATED_SQLSTATE } from './driver.js';
import { FORMAT_VERSION, OLDEST_WRITER } from './migrations.js';

// Every write goes through one of Atlas's SQL functions and says which format its process knows. Format 1 did not say.
export const FORMAT = 'format integer DEFAULT 1';
export const STOP_OUTDATED_WRITER = `IF format < ${OLDEST_WRITER} THEN
    RAISE EXCEPTION 'the database has moved to storage format ${FORMAT_VERSION}, which this process, of format %, may not write. Replace it with one that runs the newer atlas-spec', format
    USING ERRCODE = '${OUTDATED_SQLSTATE}';
  END IF;`;
