#!/usr/bin/env node
import { processTerminal } from '../../runtime/spec-entry.js';
import { run } from './program.js';

const status = await run(process.argv.slice(2), processTerminal());
// The project's code may hold the process open for ever, with a pool of its own or a task that has timed out.
// Exiting would cut piped output short, so that is written first.
for (const stream of [process.stdout, process.stderr]) await new Promise((written) => stream.write('', written));
process.exit(status);
