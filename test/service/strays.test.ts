import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { post } from '../runtime/http/support.js';
import { describePostgres } from '../support/postgres.js';
import { ATLAS_PROCESS, createProject, runAtlas } from '../support/project.js';
import { freshSchema } from './support.js';

const FILES = {
  'specs/mail.yaml': `capability: mail
sends:
  Post:
commands:
  Ask:
    access: public
    input: { how: string }
    sends: [Post]
    examples: [{ name: asks, input: { how: a }, expect: { sends: [Post] } }]
tasks:
  Post: { input: { how: string } }
`,
  'specs/mail.decide.ts': `export default { commands: { Ask: ({ input }, d) => d.accept({ send: [d.send('Post', input)] }) } };`,
  'specs/mail.tasks.ts': `export default {
  async Post({ input }, t) {
    const error = new TypeError('no mail for hunter2\\n    at /hunter2.ts:1:1');
    Object.assign(error, { name: 'hunter2', code: 'hunter2', cause: { code: 'ECONNRESET' } });
    if (input.how === 'reject') void Promise.reject(error);
    else setImmediate(() => { throw error; });
    await new Promise((resolve) => setImmediate(resolve));
    return t.done({});
  },
};`,
};

let project;
beforeAll(async () => {
  project = createProject(FILES);
  expect((await project.atlas('generate')).output).toContain('Generated 1 capability');
});
afterAll(() => project.remove());

function start(env: object, ...commandLine: string[]) {
  const child = spawn(process.execPath, [...ATLAS_PROCESS, ...commandLine], { cwd: project.root, env });
  onTestFinished(() => void child.kill('SIGKILL'));
  let printed = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (printed += text));
  const until = (pattern: RegExp) =>
    vi.waitFor(() => pattern.exec(printed)?.[0] ?? expect.fail(`no ${pattern} in ${printed}`), 60_000);
  async function logs(message: string) {
    const line = await until(new RegExp(`^\\{.*"${message}".*\\}$`, 'm'));
    const at = expect.arrayContaining([expect.stringMatching(/mail\.tasks\.ts:\d+:\d+$/)]);
    expect(JSON.parse(line)).toMatchObject({ level: 'error', error: 'TypeError', code: 'ECONNRESET', at });
    expect(printed).not.toContain('hunter2');
  }
  return { until, logs, closed: once(child, 'close') };
}

const REJECTED = 'a promise was rejected and not awaited';
const THROWN = 'an exception was not caught';

describePostgres("a task's stray errors", () => {
  test.each(['serve', 'dev'])('%s outlives a rejection, and stops in order after an exception', async (command) => {
    const { until, logs, closed } = start(freshSchema(), command, '--port', '0');
    const url = await until(/http:\/\/127\.0\.0\.1:\d+/);
    await post(`${url}/commands/Ask`, { how: 'reject' });
    await logs(REJECTED);
    expect((await post(`${url}/commands/Ask`, { how: 'throw' })).status).toBe(200);
    await logs(THROWN);
    await until(command === 'dev' ? /the project's code ended: exit status 1/ : /"stopped"/);
    if (command === 'serve') expect(await closed).toEqual([1, null]);
  });

  test.each([
    ['reject', REJECTED, 0],
    ['throw', THROWN, 1],
  ])("an operator's drain logs a %s", async (how, message, status) => {
    const env = freshSchema();
    await runAtlas(['migrate'], { cwd: project.root, env });
    const { logs, closed } = start(env, 'dispatch', 'Ask', JSON.stringify({ how }), '--drain');
    expect(await closed).toEqual([status, null]);
    await logs(message);
  });
});
