import { cpSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { MARKER } from '../../../generator/print/marker.js';
import { runAtlas, tempProject } from '../../support/project.js';
import { SPECS } from '../contract/fixture.js';
import { repository } from './repository.js';

const BREAK = 'record-unreadable:tariffs.record.cents';
const NARROW = ['specs/billing.yaml', 'cents: int', 'cents: int(0..)'] as const;

async function narrowed(top?: string) {
  const project = await repository(SPECS, top);
  await project.commit();
  project.edit(...NARROW);
  return project;
}

describe('the baseline', () => {
  test('is HEAD by default, also for a project in a subfolder, whatever generated/ holds now', async () => {
    const project = await narrowed('..');
    await project.atlas('generate');
    const { code, stdout } = await project.atlas('diff', '--format', 'json');
    expect(code).toBe(1);
    expect(JSON.parse(stdout)).toEqual({
      changes: [
        {
          rule: 'record-unreadable',
          severity: 'breaking',
          subject: 'tariffs.record.cents',
          message: expect.stringContaining('from int to int(0..)'),
        },
      ],
    });
    const asInHook = { cwd: project.root, env: { GIT_DIR: project.path('../.git') } };
    expect(await runAtlas(['diff'], asInHook)).toMatchObject({ code: 1 });
    await project.commit();
    expect(await project.atlas('diff')).toMatchObject({ code: 0, output: 'Contract changes against HEAD: none.\n' });
    expect(await project.atlas('diff', '--against', 'HEAD~1')).toMatchObject({ code: 1 });
  });

  test('may be a project or a generated/ folder, with no repository', async () => {
    const [old, project] = [tempProject(SPECS), tempProject(SPECS)];
    await old.atlas('generate');
    cpSync(old.path('generated'), project.path('last release'), { recursive: true });
    project.write({ [NARROW[0]]: SPECS[NARROW[0]].replace(NARROW[1], NARROW[2]) });
    for (const folder of [old.root, old.path('generated'), 'last release']) {
      expect(await project.atlas('diff', '--against', folder)).toMatchObject({
        code: 1,
        stdout: expect.stringContaining(BREAK),
      });
    }
    expect(await project.atlas('diff')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('no HEAD to compare with'),
    });
  });

  test('that cannot be found is misuse, never a pass', async () => {
    const project = await repository(SPECS);
    const refusal = async (...options: string[]) => {
      const { code, stdout, stderr } = await project.atlas('diff', ...options);
      expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
      return stderr;
    };
    expect(await refusal()).toContain('no commits yet');
    project.write({ '.gitignore': 'generated\n' });
    await project.commit();
    expect(await refusal()).toContain('HEAD has specs, but no generated/*/contract.yaml');
    expect(await refusal('--against', 'mian')).toContain('mian is neither a folder nor a commit');
    expect(await refusal('--against=--all')).toContain('needs a git ref or a folder');
    expect(await refusal('--against', '')).toContain('needs a git ref or a folder');
    expect(await refusal('--against', 'specs')).toContain('the folder specs holds no contract.yaml');
    cpSync(project.path('generated'), project.path('main'), { recursive: true });
    expect(await refusal('--against', 'main')).toContain('both a folder and a git ref');
    project.write({ 'main/rooms/contract.yaml': '<<<<<<< HEAD\n' });
    expect(await refusal('--against', './main')).toContain('main/rooms/contract.yaml:1');
  });

  test('from before Atlas was adopted makes everything new', async () => {
    const project = await repository({ ...SPECS, 'README.md': '' });
    project.git('add', 'README.md');
    project.git('commit', '-m', 'Start');
    const { code, stdout, stderr } = await project.atlas('diff');
    expect(code).toBe(0);
    expect(stdout).toContain('added:Book');
    expect(stderr).toContain('everything is new');
  });
});

test('a break is accepted by flag, or by a line that the baseline does not have', async () => {
  const project = await narrowed();
  const flagged = await project.atlas('diff', '--accept', BREAK, '--accept', 'typo:x', '--format', 'json');
  expect(flagged).toMatchObject({ code: 0, stderr: expect.stringContaining('typo:x is accepted, but') });
  expect(JSON.parse(flagged.stdout).changes).toMatchObject([{ severity: 'breaking', accepted: true }]);

  const line = `${BREAK}  # none is negative\r\n`;
  project.write({ 'accepted-breaks.txt': `\uFEFF${line}` });
  expect(await project.atlas('diff')).toMatchObject({ code: 0, stderr: '' });
  await project.commit();
  project.edit('specs/billing.yaml', 'int(0..)', 'int(1..)');
  expect(await project.atlas('diff')).toMatchObject({ code: 1 });
  project.write({ 'accepted-breaks.txt': line + line });
  expect(await project.atlas('diff')).toMatchObject({ code: 0 });
});

test("Markdown suits a pull request, and users' text stays text", async () => {
  const project = await narrowed();
  project.edit('specs/billing.yaml', 'cents: int(0..)', 'cents: int(0..), "<b>*@all*`?": date');
  project.edit('specs/rooms.yaml', '[staff, admin]', '[staff, admin, guest]');
  await expect((await project.atlas('diff', '--format', 'markdown')).stdout).toMatchFileSnapshot('./report.txt');
});

test('branches that change different capabilities conflict only in what generate restores', async () => {
  const project = await repository(SPECS);
  await project.commit();
  const addCommand = (path: string, name: string) =>
    project.edit(
      path,
      'commands:\n',
      `commands:\n  ${name}: { access: user, input: {}, examples: [{ name: works, input: {}, expect: { writes: [] } }] }\n`,
    );

  // Neighbours in name order, so that the system-wide files do conflict.
  const addCapability = (name: string) =>
    project.write({ [`specs/${name}.yaml`]: `capability: ${name}\nowns: { ${name}: { record: {} } }\n` });

  project.git('switch', '-c', 'other');
  addCapability('cafe');
  project.edit('specs/billing.yaml', 'cents: int', 'cents: int, note?: string');
  addCommand('specs/billing.yaml', 'Audit');
  await project.commit();
  project.git('switch', 'main');
  addCapability('cloakroom');
  project.edit('specs/rooms.yaml', 'agenda?: Topic', 'agenda?: Topic\n      floor?: int');
  addCommand('specs/rooms.yaml', 'Audition');
  await project.commit();

  project.git('merge', '--no-commit', 'other');
  const conflicts = project.git('diff', '--name-only', '--diff-filter=U').stdout.split('\n').filter(Boolean);
  expect(conflicts).toContain('generated/registry.ts');
  expect(project.read('generated/registry.ts')).toContain('<<<<<<<');
  expect(conflicts.filter((path) => !/^generated\/[^/]+$/.test(path))).toEqual([]);

  const folders = () =>
    project
      .list('generated')
      .filter((path) => path.split('/').length > 2)
      .map(project.read);
  const merged = folders();
  await project.atlas('generate');
  expect(folders()).toEqual(merged);
  expect(project.read('generated/map.md')).toMatch(/`Audit`.*`Audition`/s);
  const restored = project.list('generated').map(project.read);
  rmSync(project.path('generated'), { recursive: true });
  await project.atlas('generate');
  expect(project.list('generated').map(project.read)).toEqual(restored);
});

test.each(['merge', 'diff3'])(
  'generate restores files whose marker is inside a conflict, in the style %s',
  async (style) => {
    const project = await repository(SPECS);
    const paths = project.list('generated');
    const clean = paths.map(project.read);
    for (const path of paths) {
      const text = project.read(path);
      project.write({
        base: text,
        theirs: text.replace(MARKER, `${MARKER} b`),
        [path]: text.replace(MARKER, `${MARKER} a`),
      });
      project.git('-c', `merge.conflictStyle=${style}`, 'merge-file', path, 'base', 'theirs');
      expect(project.read(path).split(MARKER)[0]).toContain('<<<<<<<');
    }
    await project.atlas('generate');
    expect(paths.map(project.read)).toEqual(clean);
  },
);
