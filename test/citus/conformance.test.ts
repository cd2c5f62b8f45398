import { postgres } from '../../runtime/index.js';
import { conformance } from '../runtime/conformance/suite.js';
import { citusUrl, describeCitus, dropAfterwards } from './cluster.js';

describeCitus('on Citus', () => {
  conformance('postgres', () => postgres({ url: citusUrl, schema: dropAfterwards() }));
});
