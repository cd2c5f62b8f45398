import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { Project } from '../../generator/project/project.js';
import { describePostgres, freshDatabase } from '../support/postgres.js';
import { CHECKOUT } from '../support/project.js';

async function expectStory(env, store) {
  const demo = ['--conditions=atlas-source', '--import', 'tsx', 'specs/demo.ts'];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, demo, { cwd: CHECKOUT, env });
  expect(stderr).toBe('');
  expect(stdout).toContain(`The shop runs on ${store}`);
  expect(stdout).toContain('└─ cancel-unfulfillable reacts to ReservationFailed → CancelOrder');
  expect(stdout.match(/(?<=The order is )\w+/g)).toEqual(['reserved', 'cancelled', 'paid']);
  expect(stdout).toContain('Mugs still available: 1.');
}

test('the shop draws no warning', async () => {
  expect((await new Project(CHECKOUT).check()).diagnostics).toEqual([]);
});

test('the demo runs on the embedded database', () => expectStory({}, 'the embedded database'));

describePostgres('on PostgreSQL', () => {
  test('the demo runs, and runs again', async () => {
    const env = { DATABASE_URL: await freshDatabase() };
    await expectStory(env, 'PostgreSQL');
    await expectStory(env, 'PostgreSQL');
  });
});
