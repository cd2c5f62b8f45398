import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { codeBlocks } from '../../support/docs.js';
import { ATLAS_PROCESS, runAtlas, tempProject } from '../../support/project.js';
import { borrow, LOANS } from '../check/modules/support.js';

const impureProject = (times = 1) =>
  tempProject({
    'specs/loans.yaml': LOANS,
    'specs/loans.decide.ts': borrow(`${'Date.now();\n'.repeat(times)}return d.reject('too-long');`),
  });

test.each([
  [[], /Usage: atlas/],
  [['generat'], /Did you mean generate/],
  [['generate', '--chek'], /Did you mean --check/],
  [['generate', '--watch', '--check'], /cannot be used with/],
  [['generate', 'loans'], /too many arguments/],
  [['check', '--format', 'xml'], /text, json, github/],
  [['check', '--cwd', 'nowhere'], /no specs\/ folder/],
  [['init', '--cwd', 'package.json'], /is a file/],
])('%j is misuse', async (commandLine, message) => {
  const { code, stdout, stderr } = await runAtlas(commandLine);
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test('every command has examples in its help and a row in the docs', async () => {
  const help = await runAtlas(['--help']);
  const commands = help.stdout.split(/Commands:|Examples:/)[1].match(/(?<=^ {2})(?!help)[a-z-]+/gm);
  expect(commands).toEqual(expect.arrayContaining(['init', 'generate', 'check']));
  for (const command of commands) {
    expect(await runAtlas([command, '--help'])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('Examples:'),
    });
    expect(readFileSync('docs/cli.md', 'utf8')).toContain(`| \`atlas ${command}`);
  }
});

test('--cwd stands before or after the command', async () => {
  const cwd = dirname(impureProject().root);
  const before = await runAtlas(['--cwd', 'project', 'check'], { cwd });
  expect(before).toMatchObject({ code: 1, stdout: expect.stringContaining('specs/loans.decide.ts:3:1') });
  expect(await runAtlas(['check', '--cwd', 'project'], { cwd })).toEqual(before);
});

test('a warning alone exits with 0', async () => {
  const project = tempProject({
    'specs/loans.yaml': LOANS.replace(/.*(too-long|too-short).*\n/g, ''),
    'specs/loans.decide.ts': borrow(''),
  });
  expect(await project.atlas('check')).toMatchObject({ code: 0, stdout: expect.stringContaining('warning[ATLAS009]') });
});

test.each([
  [{ tty: true }, true],
  [{ tty: false }, false],
  [{ tty: true, env: { NO_COLOR: '1' } }, false],
])('with %j colour is %s', async (options, coloured) => {
  const { stdout } = await runAtlas(['check'], { cwd: impureProject().root, ...options });
  expect(stdout.includes('\u001b[')).toBe(coloured);
});

test('GitHub annotations name files from the root of the repository', async () => {
  const cwd = impureProject().root;
  const { stdout } = await runAtlas(['check', '--format', 'github'], { cwd, env: { GITHUB_WORKSPACE: dirname(cwd) } });
  expect(stdout).toMatch(/^::error file=project\/specs\/loans.decide.ts,line=3,col=1,/);
});

test('a pipe gets all of a long output', () => {
  const commandLine = [...ATLAS_PROCESS, 'check', '--format', 'json', '--cwd', impureProject(1000).root];
  const { status, stdout } = spawnSync(process.execPath, commandLine, { encoding: 'utf8' });
  expect(status).toBe(1);
  expect(JSON.parse(stdout).diagnostics).toHaveLength(1000);
});

test('the docs show what check prints', async () => {
  const project = tempProject();
  await project.atlas('init');
  const decide = project.read('specs/todos.decide.ts');
  project.write({ 'specs/todos.decide.ts': decide.replace('todo-already-done', 'todo-allready-done') });
  const samples = codeBlocks('docs/cli.md').filter(({ title }) => title?.startsWith('atlas check'));
  expect(samples).toHaveLength(2);
  for (const { title, code } of samples) {
    expect((await project.atlas(...title.split(' ').slice(1))).stdout.trim()).toBe(code.trim());
  }
});
