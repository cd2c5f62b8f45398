import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CHECKOUT, tempProject } from '../../../support/project.js';
import { EVERYTHING, LOANS } from './support.js';

test('missing modules are created, pass the checks and compile', async () => {
  const tsconfig = { extends: join(CHECKOUT, 'tsconfig.json'), include: ['specs', 'generated'] };
  const project = tempProject({
    'specs/lending desk/loans.yml': EVERYTHING,
    'tsconfig.json': JSON.stringify(tsconfig),
  });
  expect((await project.atlas('check')).stdout).toContain('ATLAS106');
  expect(await project.atlas('generate')).toMatchObject({ code: 0, stderr: '' });
  expect(project.list('specs')).toEqual(
    ['loans.decide.ts', 'loans.tasks.ts', 'loans.yml'].map((name) => `specs/lending desk/${name}`),
  );
  const tsc = spawnSync(process.execPath, [join(CHECKOUT, 'node_modules/typescript/bin/tsc')], {
    cwd: project.root,
    encoding: 'utf8',
  });
  expect(tsc).toMatchObject({ stdout: '', status: 0 });
});

test('an existing module is never touched, even an empty one', async () => {
  const project = tempProject({ 'specs/loans.yaml': LOANS, 'specs/loans.decide.ts': '' });
  await project.atlas('generate');
  expect(project.read('specs/loans.decide.ts')).toBe('');
});
