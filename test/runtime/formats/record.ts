// Writes the present format's database, once, when that format is released:
// node --conditions=atlas-source --import tsx test/runtime/formats/record.ts

import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createRuntime, postgres } from '../../../runtime/index.js';
import { FORMAT_VERSION } from '../../../runtime/stores/postgres/migrations.js';
import { startCluster } from '../../support/cluster.js';
import { fill } from './fill.js';
import { notes } from './system.js';

const cluster = await startCluster();
const next = await fill({ createRuntime, notes }, () => postgres({ url: cluster.url }));

const dump = execFileSync(join(cluster.bin, 'pg_dump'), ['--inserts', '--no-owner', cluster.url], { encoding: 'utf8' });
const statements = dump.split('\n').filter((line) => !/^(--|\\|$)/.test(line));
writeFileSync(
  new URL(`format-${FORMAT_VERSION}.sql`, import.meta.url),
  `-- next: ${next}\n${statements.join('\n')}\n`,
  { flag: 'wx' },
);
await cluster.destroy();
