// A process that dies between its commit and the hint that would tell others of it.
import { createRuntime, postgres } from '../../../runtime/index.js';
import { board } from '../../support/board.js';

const { url, schema, text } = JSON.parse(process.argv[2]);
const store = postgres({ url, schema });
const notify = (subject: string) => subject === 'notices' && process.kill(process.pid, 'SIGKILL');
const runtime = createRuntime({ registry: board(), store: { ...store, notify } });
await runtime.dispatch('Put', { key: 'a', text }, { actor: null });
