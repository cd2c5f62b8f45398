import { existsSync, renameSync, rmSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { startAtlas, tempProject } from '../../support/project.js';
import { borrow, LOANS } from '../check/modules/support.js';

async function watching(files: Record<string, string>) {
  const project = tempProject(files);
  const atlas = startAtlas(['generate', '--watch'], { cwd: project.root });
  onTestFinished(async () => void (await atlas.stop()));
  await atlas.until(/Watching/);
  return { project, atlas };
}

test('follows broken, mended, added, renamed and deleted specs', async () => {
  const { project, atlas } = await watching({ 'specs/loans.yaml': 'capability: [' });
  project.write({ 'specs/loans.yaml': LOANS });
  await atlas.until(/Generated 1 capability: \d+ files written/);

  project.write({ 'specs/more/members.yaml': 'capability: members\nowns: { members: { record: { name: string } } }' });
  await atlas.until(/Generated 2 capabilities/);
  expect(existsSync(project.path('generated/members/types.ts'))).toBe(true);

  renameSync(project.path('specs/loans.yaml'), project.path('specs/lending.yaml'));
  await atlas.until(/ATLAS111[\s\S]*Watching/);
  rmSync(project.path('specs/loans.decide.ts'));
  await atlas.until(/Created specs\/lending.decide.ts/);
  expect(project.read('generated/loans/registry.ts')).toContain('lending.decide.js');

  rmSync(project.path('specs/more'), { recursive: true });
  await atlas.until(/files removed/);
  expect(existsSync(project.path('generated/members'))).toBe(false);

  rmSync(project.path('specs'), { recursive: true });
  await atlas.until(/no specs\/ folder/);
  project.write({ 'specs/loans.yaml': LOANS.replace('Borrow', 'Lend') });
  await atlas.until(/Generated 1 capability: \d+ files written/);
  expect(project.read('generated/loans/types.ts')).toContain('LendInput');
  expect((await atlas.stop()).code).toBe(0);
});

test('checks a helper outside specs/ again when it changes, and restores output that was deleted', async () => {
  const { project, atlas } = await watching({
    'specs/loans.yaml': LOANS,
    'specs/loans.decide.ts': borrow("return d.reject('too-long');", "import '../lib/limits.js';"),
    'lib/limits.ts': 'export const MOST = 1;',
  });
  rmSync(project.path('generated/loans/types.ts'));
  project.write({ 'lib/limits.ts': 'export const MOST = Math.random();' });
  await atlas.until(/ATLAS105[\s\S]*lib\/limits.ts:1[\s\S]*1 file written/);
});

test('sees a helper that is created after its import', async () => {
  const { project, atlas } = await watching({
    'specs/loans.yaml': LOANS,
    'specs/loans.decide.ts': borrow("return d.reject('too-long');", "import '../lib/limits.js';"),
  });
  project.write({ 'lib/limits.ts': 'export const MOST = Math.random();' });
  await atlas.until(/ATLAS105/);
});
