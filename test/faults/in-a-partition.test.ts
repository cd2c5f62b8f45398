// Runs other files' tests again, for a tenant in the second of 8 partitions. Each test then makes 8 schemas, so by default it
// takes only those of what a partition does for itself. ALL_FAULTS=1 adds the rest.
import { describe } from 'vitest';
import { placeInPartition } from './support/placement.js';

const USUAL = ['delivery', 'receipts', 'tasks', 'timers', 'restore'];
const REST = ['backlogs', 'batches', 'commits', 'locks', 'settings', 'side-by-side', 'snapshots', 'values', 'views'];

placeInPartition();
describe.each(process.env.ALL_FAULTS ? [...USUAL, ...REST] : USUAL)('%s', async (name) => {
  await import(`./${name}.test.ts`);
});
