#!/usr/bin/env node
import { run } from './program.js';
import { processTerminal } from './terminal.js';

// Not `process.exit`, which would cut piped output short.
process.exitCode = await run(process.argv.slice(2), processTerminal());
