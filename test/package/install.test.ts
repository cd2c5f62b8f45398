import { exec } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { codeBlocks } from '../support/docs.js';
import { CHECKOUT } from '../support/project.js';

const INSTALL_TIMEOUT = 600_000;
const home = mkdtempSync(join(tmpdir(), 'atlas-package-'));
const source = join(home, 'source');

// A user's shell: none of what npm and vitest set for this run, and no database.
const inherited = Object.entries(process.env).filter(
  ([name]) =>
    !/^(npm_(package|lifecycle|config_local_prefix)|VITEST|NODE_(ENV|OPTIONS|PATH)|DATABASE_URL|GIT_(DIR|INDEX|WORK))/.test(
      name,
    ),
);
const env = {
  ...Object.fromEntries(inherited),
  PATH: process.env.PATH?.split(':')
    .filter((folder) => !folder.includes('node_modules'))
    .join(':'),
  NO_COLOR: '1',
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_fund: 'false',
};

function shell(cwd: string, command: string) {
  return new Promise<{ ok: boolean; stdout: string; output: string }>((resolve) => {
    exec(command, { cwd, env }, (error, stdout, stderr) => resolve({ ok: !error, stdout, output: stdout + stderr }));
  });
}

async function succeed(cwd: string, command: string) {
  const { ok, stdout, output } = await shell(cwd, command);
  expect(ok, `${command}\n${output}`).toBe(true);
  return stdout;
}

function write(folder: string, path: string, text: string) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), text);
}

async function compilesAndRuns(project: string) {
  await succeed(project, `node "${join(CHECKOUT, 'node_modules/typescript-5/bin/tsc')}" --noEmit`);
  expect(await succeed(project, 'npx tsc --version')).toMatch(/^Version 7/);
  await succeed(project, 'npx tsc');
  expect(await succeed(project, 'node dist/specs/demo.js')).toContain('AddTodo was accepted');
}

let packed: { filename: string; files: { path: string }[] };

// Packing builds, so it happens in a copy of the work tree.
beforeAll(async () => {
  const listed = await succeed(CHECKOUT, 'git ls-files -z --cached --others --exclude-standard');
  for (const path of listed.split('\0')) {
    if (path && existsSync(join(CHECKOUT, path))) cpSync(join(CHECKOUT, path), join(source, path));
  }
  const git = 'git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false';
  await succeed(source, `git init -q && git add -A && ${git} commit -q --no-verify -m copy`);
  symlinkSync(join(CHECKOUT, 'node_modules'), join(source, 'node_modules'));
  [packed] = Object.values(JSON.parse(await succeed(source, 'npm pack --json --pack-destination ..')));
}, INSTALL_TIMEOUT);

afterAll(() => rmSync(home, { recursive: true, force: true }));

test('the package holds the build and the docs, and none of the shop', () => {
  const paths = packed.files.map(({ path }) => path);
  expect(paths).toContain('dist/generator/cli/main.js');
  expect(
    paths.filter((path) => !/^(dist\/(generator|runtime)\/|docs\/|package\.json$|[A-Z]+(\.md)?$)/.test(path)),
  ).toEqual([]);
});

test.concurrent('from a tarball, the tutorial works as written', { timeout: INSTALL_TIMEOUT }, async () => {
  const project = join(home, 'my todos');
  mkdirSync(project);
  const blocks = codeBlocks('docs/tutorial.md');
  let printed = '';
  for (const [index, { lang, title, code }] of blocks.entries()) {
    if (title) write(project, title, code);
    else if (lang === 'text') {
      for (const line of code.trim().split('\n')) expect(printed).toContain(line.trim());
    } else {
      const script = `set -e\n${code.replace(`/path/to/${packed.filename}`, `../${packed.filename}`)}`;
      const { ok, output } = await shell(project, script);
      const next = blocks[index + 1];
      expect(ok, `${code}\n${output}`).toBe(!(next?.lang === 'text' && next.code.startsWith('error')));
      printed = output;
    }
  }
  await compilesAndRuns(project);
});

test.concurrent('from a git URL, it works in an existing CommonJS project', { timeout: INSTALL_TIMEOUT }, async () => {
  const project = join(home, 'legacy');
  write(
    project,
    'package.json',
    JSON.stringify({ name: 'legacy', type: 'commonjs', scripts: { start: 'node app.js' } }),
  );
  await succeed(project, `npm install "git+${pathToFileURL(source)}" && npx atlas init && npm install`);
  expect(JSON.parse(readFileSync(join(project, 'package.json'), 'utf8')).type).toBe('commonjs');
  expect(await succeed(project, 'npm run generate')).toContain('already up to date');
  await compilesAndRuns(project);
  expect(await succeed(project, 'npm test')).toMatch(/Tests +5 passed \(5\)/);
  expect(await succeed(project, 'npm run demo')).toContain('AddTodo was accepted');

  write(project, 'probe.ts', "export { createRuntime } from 'atlas-spec/runtime';\nexport default 'mine' as string;");
  write(
    project,
    'probe.mjs',
    `import { createRuntime } from 'atlas-spec/runtime';
     import { importUserModule, loadRegistry } from './node_modules/atlas-spec/dist/generator/project/user-code.js';
     const probe = await importUserModule(process.cwd(), 'probe.ts');
     const registry = await loadRegistry(process.cwd());
     console.log(probe.default, probe.createRuntime === createRuntime, registry.capabilities[0].name);`,
  );
  expect(await succeed(project, 'node probe.mjs')).toBe('mine true todos\n');
});
