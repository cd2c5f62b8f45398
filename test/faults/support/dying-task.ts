// A process whose task kills it. It tells its parent first.
import { createRuntime, postgres } from '../../../runtime/index.js';
import { lab } from './lab.js';
import { placed } from './placement.js';

const { url, schema, now, placement } = JSON.parse(process.argv[2]);
const Work = ({ id, attempt }) =>
  new Promise(() => process.send?.({ id, attempt }, () => process.kill(process.pid, 'SIGKILL')));
const registry = placed(lab({ handlers: { Work } }), placement);
const runtime = createRuntime({
  registry,
  store: postgres({ url, schema, partitions: placement.partitions }),
  clock: () => now,
});
await runtime.drain();
await runtime.stop();
process.disconnect();
