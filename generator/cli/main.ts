#!/usr/bin/env node
import { processTerminal } from '../../runtime/spec-entry.js';
import { run } from './program.js';

const status = await run(process.argv.slice(2), processTerminal());
// The project's code may keep the process alive, with its own pool or a task that has timed out, so we exit explicitly.
// Piped output is flushed first, because exiting would cut it short.
for (const stream of [process.stdout, process.stderr]) await new Promise((written) => stream.write('', written));
process.exit(status);
