import { PGlite } from '@electric-sql/pglite';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { compile } from '../../../generator/compile.js';
import { emit } from '../../../generator/emit/index.js';
import { isGenerated } from '../../../generator/print/marker.js';
import { ATLAS_PROCESS } from '../../support/project.js';
import { randomProjects } from './random-system.js';
import { COMPILERS, node, STRICTEST, userProject } from './user-project.js';

// For a longer search: SEED=7 RUNS=100 npx vitest run random-specs
const projects = fc.sample(randomProjects, {
  seed: Number(process.env.SEED ?? 1),
  numRuns: Number(process.env.RUNS ?? 12),
});

function generate(files: [string, string][]) {
  const { specs, diagnostics } = compile(
    files.flatMap(([path, text]) => (path.endsWith('.yaml') ? { path, text } : [])),
  );
  if (!specs) throw new Error(diagnostics.map(({ code, message }) => `${code} ${message}`).join('\n'));
  return emit(specs);
}

let outputs: Map<string, string>[];
let project: Awaited<ReturnType<typeof userProject>>;

beforeAll(async () => {
  outputs = projects.map((files) => generate(Object.entries(files)));
  const all = projects.flatMap((files, at) => [
    ...Object.entries(files).map(([path, text]) => [`p${at}/${path}`, text]),
    ...[...outputs[at]].map(([path, text]) => [`p${at}/generated/${path}`, text]),
  ]);
  project = await userProject(Object.fromEntries(all));
});
afterAll(() => project?.remove());

test.each(Object.entries(COMPILERS))(
  'the output compiles with TypeScript %s, and loads',
  async (_version, compiler) => {
    const roots = projects.flatMap((_, at) => [`p${at}/generated/registry.ts`, `p${at}/generated/client.ts`]);
    expect(await project.tsc(compiler, { ...STRICTEST, outDir: `dist/${compiler}` }, roots)).toBe('');
    const script = `for (let at = 0; at < ${projects.length}; at++) {
    const { registry } = await import('./dist/${compiler}/p' + at + '/generated/registry.js');
    process.stdout.write(String(registry.capabilities.length));
  }`;
    expect(await node({ cwd: project.root }, '--input-type=module', '-e', script)).toBe('3'.repeat(projects.length));
  },
);

test('the SQL runs, twice over, and makes a table for each collection and two for each view', async () => {
  const database = new PGlite();
  for (const output of outputs) {
    const scripts = [...output].flatMap(([path, text]) => (path.endsWith('.sql') ? text : []));
    for (const script of [...scripts, ...scripts]) await database.exec(script);
    const { rows } = await database.query("SELECT FROM pg_tables WHERE schemaname = 'atlas' AND tablename !~ '^atlas'");
    expect(rows).toHaveLength(9);
    const views = await database.query("SELECT viewname FROM pg_views WHERE schemaname = 'atlas_read'");
    expect(views.rows).toHaveLength(6);
    for (const { viewname } of views.rows) await database.query(`SELECT * FROM atlas_read."${viewname}"`);
    await database.exec('DROP SCHEMA atlas CASCADE');
  }
  await database.close();
});

test('every file is marked, and ends its lines with LF alone', () => {
  for (const [path, text] of outputs.flatMap((output) => [...output])) {
    expect({ path, marked: isGenerated(text), ending: text.at(-1), cr: text.includes('\r') }).toEqual({
      path,
      marked: true,
      ending: '\n',
      cr: false,
    });
  }
});

test('the bytes do not depend on file order or line ends', () => {
  for (const [at, files] of projects.entries()) {
    const changed = Object.entries(files).map(([path, text]): [string, string] => [
      path,
      text.replaceAll('\n', '\r\n'),
    ]);
    expect([...generate(changed.reverse())]).toEqual([...outputs[at]]);
  }
});

test('the bytes do not depend on the locale or time zone', async () => {
  // Only the command reads the modules, whose digests name the views' tables.
  await node({ cwd: project.path('p0') }, ...ATLAS_PROCESS, 'generate');
  const env = { LC_ALL: 'tr_TR.UTF-8', TZ: 'Pacific/Chatham' };
  const printed = await node({ cwd: project.path('p0'), env }, ...ATLAS_PROCESS, 'generate', '--check');
  expect(printed).toMatch(/up to date/);
});
