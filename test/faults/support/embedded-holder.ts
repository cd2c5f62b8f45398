// Opens an embedded database, commits one command, reports the outcome and stays until it is killed.
import { createRuntime, embedded } from '../../../runtime/index.js';
import { lab } from './lab.js';

const runtime = createRuntime({ registry: lab(), store: embedded(JSON.parse(process.argv[2])) });
process.on('disconnect', () => process.exit());
process.send?.(await runtime.dispatch('Add', {}, { actor: null }));
