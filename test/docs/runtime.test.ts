import { execFile } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { RUNTIME_CODES } from '../../runtime/spec/outcome.js';
import { codeBlocks } from '../support/docs.js';
import { describePostgres, freshDatabase } from '../support/postgres.js';
import { CHECKOUT, tempProject } from '../support/project.js';

describePostgres('on PostgreSQL', () => {
  it("runs the runtime page's sample on the shop", async () => {
    const project = tempProject({ 'main.ts': codeBlocks('docs/runtime.md')[0].code });
    symlinkSync(join(CHECKOUT, 'generated'), project.path('generated'));
    const env = { DATABASE_URL: await freshDatabase() };
    const flags = ['--conditions=atlas-source', '--import', 'tsx'];
    expect(await promisify(execFile)(process.execPath, [...flags, 'main.ts'], { cwd: project.root, env })).toEqual({
      stdout: 'Ada\n',
      stderr: '',
    });
  });
});

it('gives every code with its status', () => {
  const page = readFileSync(join(CHECKOUT, 'docs/runtime.md'), 'utf8');
  for (const [code, status] of Object.entries(RUNTIME_CODES))
    expect(page).toMatch(new RegExp(`^\\|[^|]*\`${code}\`.*\\| ${status} \\|$`, 'm'));
});
