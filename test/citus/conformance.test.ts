import { postgres } from '../../runtime/index.js';
import { conformance } from '../runtime/conformance/suite.js';
import { citusUrl, describeCitus, dropAfterwards } from './cluster.js';

describeCitus('the conformance suite on Citus', () => {
  conformance('postgres', (partitions) => postgres({ url: citusUrl, partitions, schema: dropAfterwards() }), 1);
});
