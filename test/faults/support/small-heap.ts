// Clears a backlog, in a process that the test gives a small heap.
import { createRuntime, postgres } from '../../../runtime/index.js';
import { lab } from './lab.js';
import { placed } from './placement.js';

const { url, schema, placement } = JSON.parse(process.argv[2]);
const handlers = { Changed: (_context, d) => d.accept(), Say: (_context, d) => d.accept() };
const edits = [[/(?<=reads: \{ said: \*said, cell: )\*cell(?= \}\n)/g, '{ <<: *cell, key: fact.key }']];
const { partitions, tenant } = placement;
const registry = placed(lab({ handlers, edits }), placement);
const runtime = createRuntime({ registry, store: postgres({ url, schema, partitions }) });
await runtime.drain();
await Promise.all(
  Array.from({ length: 200 }, (_, at) => runtime.dispatch('Put', { key: `k${at}` }, { actor: null, tenant })),
);
console.log(JSON.stringify(await runtime.status()));
await runtime.stop();
