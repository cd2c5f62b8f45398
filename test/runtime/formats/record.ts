// Writes the present format's database, once, when that format is released:
// node --conditions=atlas-source --import tsx test/runtime/formats/record.ts
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createRuntime, postgres } from '../../../runtime/index.js';
import { FORMAT_VERSION } from '../../../runtime/stores/postgres/own-schema.js';
import { startCluster } from '../../support/cluster.js';
import { notes } from './system.js';

const cluster = await startCluster();
const clock = () => Date.parse('2026-03-01T09:00:00Z');
const actor = { id: 'ada', roles: [] };
const open = () => createRuntime({ registry: notes(true), store: postgres({ url: cluster.url }), clock, log() {} });

const worker = open();
for (const key of ['dead', 'delivered']) await worker.dispatch('Note', { key }, { actor, id: key });
await worker.drain();
await worker.dispatch('Note', { key: 'numbered' }, { actor });
const { next } = (await worker.query('Keys', {}, { actor })).result;
await worker.stop();
const caller = open();
await caller.dispatch('Note', { key: 'unnumbered' }, { actor });
await caller.stop();

const dump = execFileSync(join(cluster.bin, 'pg_dump'), ['--inserts', '--no-owner', cluster.url], { encoding: 'utf8' });
const statements = dump.split('\n').filter((line) => !/^(--|\\|$)/.test(line));
writeFileSync(
  new URL(`format-${FORMAT_VERSION}.sql`, import.meta.url),
  `-- next: ${next}\n${statements.join('\n')}\n`,
  { flag: 'wx' },
);
await cluster.destroy();
