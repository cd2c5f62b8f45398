import { postgres } from '../../../runtime/index.js';
import { describePostgres, freshName, postgresUrl } from '../../support/postgres.js';
import { conformance } from './suite.js';

describePostgres('on a server', () => {
  conformance('postgres', (partitions) =>
    postgres({ url: postgresUrl, partitions, schema: `${freshName()} "$body$'\\` }),
  );
});
