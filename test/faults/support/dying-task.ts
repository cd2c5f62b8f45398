// A process whose task kills it. It tells its parent first.
import { createRuntime, postgres } from '../../../runtime/index.js';
import { lab } from './lab.js';

const { url, schema, now } = JSON.parse(process.argv[2]);
const Work = ({ id, attempt }) =>
  new Promise(() => process.send?.({ id, attempt }, () => process.kill(process.pid, 'SIGKILL')));
const registry = lab({ handlers: { Work } });
const runtime = createRuntime({ registry, store: postgres({ url, schema }), clock: () => now });
await runtime.drain();
await runtime.stop();
process.disconnect();
