// Clears a backlog, in a process that the test gives a small heap.
import { createRuntime, postgres } from '../../../runtime/index.js';
import { lab } from './lab.js';

const { url, schema } = JSON.parse(process.argv[2]);
const handlers = { Changed: (_context, d) => d.accept(), Say: (_context, d) => d.accept() };
const edits = [[/(?<=reads: \{ said: \*said, cell: )\*cell(?= \}\n)/g, '{ <<: *cell, key: fact.key }']];
const runtime = createRuntime({ registry: lab({ handlers, edits }), store: postgres({ url, schema }) });
await runtime.drain();
await Promise.all(Array.from({ length: 200 }, (_, at) => runtime.dispatch('Put', { key: `k${at}` }, { actor: null })));
console.log(JSON.stringify(await runtime.status()));
await runtime.stop();
