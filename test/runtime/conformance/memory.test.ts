import { memory } from '../../../runtime/index.js';
import { conformance } from './suite.js';

conformance('memory', (partitions) => memory({ partitions }), 40);
