import { existsSync, mkdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { tempProject } from '../../support/project.js';
import { borrow, LOANS } from '../check/modules/support.js';

const DECIDE = borrow("return d.reject('too-long');");
const MEMBERS = 'capability: members\nowns: { members: { record: { name: string } } }\n';
const FILES = { 'specs/loans.yaml': LOANS, 'specs/loans.decide.ts': DECIDE, 'specs/members.yaml': MEMBERS };

async function generated() {
  const project = tempProject(FILES);
  expect(await project.atlas('generate')).toMatchObject({ code: 0, stderr: '' });
  const snapshot = () =>
    project.list('generated').map((path) => [path, statSync(project.path(path)).ino, project.read(path)]);
  return { ...project, snapshot };
}

describe('generate', () => {
  test('rewrites only the files that changed', async () => {
    const project = await generated();
    const before = new Set(project.snapshot().map(String));
    expect((await project.atlas('generate')).stdout).toContain('already up to date');
    project.write({ 'specs/loans.yaml': LOANS.replace('days: 1 }', 'days: 2 }') });
    await project.atlas('generate');
    const rewritten = project.snapshot().filter((file) => !before.has(String(file)));
    expect(rewritten.map(([path]) => path)).toEqual(['generated/loans/examples.test.ts']);
  });

  test("removes a deleted capability's folder", async () => {
    const project = await generated();
    rmSync(project.path('specs/members.yaml'));
    await project.atlas('generate');
    expect(existsSync(project.path('generated/members'))).toBe(false);
  });

  test('keeps what it did not write, copies and links included', async () => {
    const project = await generated();
    const marked = project.read('generated/members/types.ts');
    project.write({
      'generated/members/notes.md': 'mine',
      'generated/members/types.ts.bak': marked,
      'generated/registry.js': marked,
      'elsewhere/types.ts': marked,
    });
    symlinkSync('../elsewhere', project.path('generated/link'));
    rmSync(project.path('specs/members.yaml'));
    expect((await project.atlas('generate')).code).toBe(0);
    expect(project.list('generated/members')).toEqual(['generated/members/notes.md', 'generated/members/types.ts.bak']);
    expect([project.read('generated/registry.js'), project.read('generated/link/types.ts')]).toEqual([marked, marked]);
  });

  test.each([
    ['a file', 'generated/loans/types.ts', (project) => project.write({ 'generated/loans/types.ts': 'mine' })],
    ['a file for a folder', 'generated/loans', (project) => project.write({ 'generated/loans': 'mine' })],
    ['a folder for a file', 'generated/map.md', (project) => project.write({ 'generated/map.md/a': 'mine' })],
    ['a linked folder', 'generated/loans', (project) => symlinkSync('../specs', project.path('generated/loans'))],
    ['a broken link', 'generated/map.md', (project) => symlinkSync('../new.md', project.path('generated/map.md'))],
  ])('changes nothing when %s is in the way', async (_, path, obstruct) => {
    const project = tempProject(FILES);
    mkdirSync(project.path('generated'));
    obstruct(project);
    const before = project.list();
    expect(await project.atlas('generate')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`Atlas did not write ${path}, and`),
    });
    expect(project.list()).toEqual(before);
  });

  test.each([
    ['a YAML error', `${LOANS}ownz: {}\n`, /ownz/],
    ['a huge file', Buffer.alloc(2 ** 24 + 1, '#'), /specs\/loans.yaml is too large/],
    ['UTF-16', Buffer.from(`\uFEFF${LOANS}`, 'utf16le'), /not UTF-8/],
    ['Windows-1252', Buffer.from(`${LOANS}intent: café\n`, 'latin1'), /not UTF-8/],
  ])('writes nothing after %s', async (_, spec, message) => {
    const project = await generated();
    const before = project.snapshot();
    project.write({ 'specs/loans.yaml': spec });
    expect(await project.atlas('generate')).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
    expect(project.snapshot()).toEqual(before);
  });

  test('a broken link to a spec is an error, and its output stays', async () => {
    const project = await generated();
    rmSync(project.path('specs/members.yaml'));
    symlinkSync('../gone.yaml', project.path('specs/members.yaml'));
    expect(await project.atlas('generate')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('specs/members.yaml'),
    });
    expect(existsSync(project.path('generated/members/types.ts'))).toBe(true);
  });

  test('writes the new types before it reports on a module', async () => {
    const project = await generated();
    project.write({ 'specs/loans.yaml': LOANS.replace('Borrow', 'Lend') });
    expect(await project.atlas('generate')).toMatchObject({ code: 1, stderr: expect.stringContaining('ATLAS103') });
    expect(project.read('generated/loans/types.ts')).toContain('LendInput');
  });

  test.each([
    ['missing', undefined],
    ['empty', { 'specs/README.md': '' }],
    ['without a capability', { 'specs/common.shapes.yaml': 'shapes: { Id: string }' }],
  ])('leaves generated/ alone when specs/ is %s', async (_, files) => {
    const project = await generated();
    const before = project.snapshot();
    rmSync(project.path('specs'), { recursive: true });
    project.write(files ?? {});
    expect(await project.atlas('generate')).toMatchObject({ code: 2, stderr: expect.stringContaining('atlas init') });
    expect(project.snapshot()).toEqual(before);
  });

  test("ignores editors' leftovers and a loop of links", async () => {
    const project = await generated();
    const leftovers = [
      '.loans.yaml.swp',
      'loans.yaml~',
      '#loans.yaml#',
      '._loans.yaml',
      'loans.yaml.orig',
      '.history/loans.yaml',
    ];
    project.write(Object.fromEntries(leftovers.map((name) => [`specs/${name}`, '{{'])));
    symlinkSync('nobody@host.1', project.path('specs/.#loans.yaml'));
    symlinkSync('.', project.path('specs/again'));
    expect(await project.atlas('generate', '--check')).toMatchObject({ code: 0, stderr: '' });
  });
});

describe('generate --check', () => {
  test('names each difference and writes nothing', async () => {
    const project = await generated();
    const types = project.read('generated/loans/types.ts');
    project.write({ 'generated/loans/types.ts': `${types}// edited\n`, 'generated/old/types.ts': types });
    rmSync(project.path('generated/loans/schema.sql'));
    rmSync(project.path('specs/loans.decide.ts'));
    const before = [project.snapshot(), project.list()];
    const { code, stdout } = await project.atlas('generate', '--check');
    expect(code).toBe(1);
    expect(stdout.split('\n').slice(0, -2)).toEqual([
      'missing  generated/loans/schema.sql',
      'stale    generated/loans/types.ts',
      'orphaned generated/old/types.ts',
    ]);
    expect([project.snapshot(), project.list()]).toEqual(before);
  });

  test('accepts a checkout with CRLF', async () => {
    const project = await generated();
    for (const path of project.list()) project.write({ [path]: project.read(path).replaceAll('\n', '\r\n') });
    expect(await project.atlas('generate', '--check')).toMatchObject({
      code: 0,
      stdout: 'generated/ is up to date.\n',
    });
  });
});
