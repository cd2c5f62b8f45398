// `atlas generate` on a large system, beside TypeSpec emitting JSON Schema for the same shapes.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { largeSystem } from '../../support/large-system.js';
import { figure, median, printTable, seconds, verify } from '../measure.js';
import { ATLAS, SCRATCH, writeFiles } from '../project.js';

const ROUNDS = 5;
const PEERS = fileURLToPath(new URL('../node_modules', import.meta.url));
const REPORT_MEMORY = `data:text/javascript,process.on('exit',()=>console.error('maxRSS',process.resourceUsage().maxRSS))`;

/** The inputs and facts of `largeSystem`. */
function typeSpecOf(area: number) {
  const extras = [
    '@minValue(1) @maxValue(1000) #: safeint',
    '#: utcDateTime',
    '#: "low" | "normal" | "high"',
    `#: Line${area}[]`,
    '@maxLength(200) #: string | null',
  ];
  const models = Array.from({ length: 10 }, (_, step) => {
    const id = `${area}Step${step}`;
    const extra = extras[step % extras.length].replace('#', `detail${id}`);
    return `model Do${id} { @minLength(1) @maxLength(64) itemId: string; @minValue(1) @maxValue(100) amount: safeint; note?: string; ${extra} }
model Did${id} { itemId: string; ownerId: string; total: safeint; at: utcDateTime; ${extra} }`;
  });
  return `using JsonSchema;\n@jsonSchema namespace Area${area};
model Line${area} { @minLength(1) @maxLength(32) sku: string; @minValue(1) @maxValue(${100 + area}) quantity: safeint }
${models.join('\n')}`;
}

function sqlQueryOf(area: number) {
  return `queries:
  Totals${area}:
    access: internal
    input: { ids: [string] }
    output: [{ ownerId: string, total: int }]
    reads:
      totals:
        sql: select ownerId, sum(total) as total from items${area} where key = any(:ids) group by ownerId
        tables: { items${area} }
        with: { ids: input.ids }
        row: { ownerId: string, total: int }
        limit: 100
    answer: state.totals.items
`;
}

function project(name: string, files: Record<string, string>) {
  const root = join(SCRATCH, name);
  rmSync(root, { recursive: true, force: true });
  writeFiles(root, files);
  return root;
}

async function cold(root: string, output: string, command: string[]) {
  rmSync(join(root, output), { recursive: true, force: true });
  let run: ReturnType<typeof spawnSync>;
  const took = await seconds(() => {
    run = spawnSync(process.execPath, ['--import', REPORT_MEMORY, ...command], { cwd: root, encoding: 'utf8' });
  });
  if (run.status !== 0) throw new Error(`${command.join(' ')} failed:\n${run.stdout}${run.stderr}`);
  return { took, megabytes: Number(/maxRSS (\d+)/.exec(run.stderr)[1]) / 1024 };
}

function writtenAt(root: string) {
  const folder = join(root, 'generated');
  const paths = readdirSync(folder, { recursive: true }).filter((path) => /^area(?!7\/)\d+\//.test(path));
  return paths.map((path) => statSync(join(folder, path)).mtimeMs);
}

/** From saving an edit that changes a shape to the watcher's report. */
async function watchedEdit(root: string) {
  const watcher = spawn(process.execPath, [ATLAS, 'generate', '--watch'], {
    cwd: root,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  await once(watcher.stdout, 'data');
  const before = writtenAt(root);
  const path = join(root, 'specs/area7.yaml');
  const original = readFileSync(path, 'utf8');
  const times = [];
  for (let edit = 1; edit <= ROUNDS * 2; edit++) {
    await sleep(700);
    const reported = once(watcher.stdout, 'data');
    writeFileSync(path, original.replace('amount: int(1..100)', `amount: int(1..${900 + edit})`));
    times.push(await seconds(() => reported));
    verify(
      'the edit in the contract',
      readFileSync(join(root, 'generated/area7/contract.yaml'), 'utf8').includes(`int(1..${900 + edit})`),
      1,
    );
  }
  watcher.kill();
  verify(
    'the rewritten files of other capabilities',
    writtenAt(root).filter((time, at) => time !== before[at]).length,
    0,
  );
  return median(times);
}

export async function generator() {
  const areas = Array.from({ length: 100 }, (_, area) => area);
  const typeSpec = project('typespec', {
    'package.json': '{}',
    'main.tsp': ['@typespec/json-schema', ...areas.map((area) => `./area${area}.tsp`)]
      .map((path) => `import "${path}";`)
      .join('\n'),
    ...Object.fromEntries(areas.map((area) => [`area${area}.tsp`, typeSpecOf(area)])),
  });
  symlinkSync(PEERS, join(typeSpec, 'node_modules'));
  const [hundred, thousand] = [project('hundred', largeSystem(100)), project('thousand', largeSystem(1000))];
  const runs = {
    'TypeSpec, JSON Schema for the 2,000 shapes': () =>
      cold(typeSpec, 'tsp-output', [
        join(PEERS, '@typespec/compiler/cmd/tsp.js'),
        'compile',
        '.',
        '--emit',
        '@typespec/json-schema',
      ]),
    'Atlas, 100 capabilities': () => cold(hundred, 'generated', [ATLAS, 'generate']),
    'Atlas, 1,000 capabilities': () => cold(thousand, 'generated', [ATLAS, 'generate']),
  };
  const results = new Map(Object.keys(runs).map((label) => [label, []]));
  for (let round = 0; round < ROUNDS; round++)
    for (const [label, run] of Object.entries(runs)) results.get(label).push(await run());
  const rows = [...results].map(([label, all]) => [
    label,
    `${figure(median(all.map(({ took }) => took)))} s`,
    `${figure(median(all.map(({ megabytes }) => megabytes)))} MB`,
  ]);
  rows.push(['Atlas, one edit among 100 in watch mode', `${figure((await watchedEdit(hundred)) * 1000)} ms`, '']);
  const withSql = largeSystem(100);
  for (const area of areas) withSql[`specs/area${area}.yaml`] += sqlQueryOf(area);
  const besideSql = await watchedEdit(project('hundred-with-sql', withSql));
  rows.push(['The same, with a SQL read in each capability', `${figure(besideSql * 1000)} ms`, '']);
  printTable('The generator', ['', 'Time', 'Peak memory'], rows);
}
