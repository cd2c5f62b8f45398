import { postgres } from '../../runtime/index.js';
import { conformance } from '../runtime/conformance/suite.js';
import { citusUrl, describeCitus, dropAfterwards } from './cluster.js';

describeCitus('the conformance suite on Citus', () => {
  // A test's first call waits for its schemas to be made, which takes far longer on a cluster.
  const settings = { url: citusUrl, timeoutMs: 300_000 };
  conformance('postgres', (partitions) => postgres({ ...settings, partitions, schema: dropAfterwards() }), 1);
});
