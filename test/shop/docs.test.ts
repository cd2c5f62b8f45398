// The samples of docs/decisions.md and docs/examples.md, as one project.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createRuntime, key, memory, time } from 'atlas-spec/runtime';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { examplesOf } from '../../runtime/testing/examples/index.js';
import { codeBlocks } from '../support/docs.js';
import { CHECKOUT, createProject } from '../support/project.js';
import { systemOf } from '../support/specs.js';

const blocks = [...codeBlocks('docs/decisions.md'), ...codeBlocks('docs/examples.md')];
const samples = Object.fromEntries(blocks.map(({ title, code }) => [title, code]));
const project = createProject({
  ...samples,
  'specs/wrong.ts': samples['specs/wallets.decide.ts'].replace('- cents', '+ cents'),
  'tsconfig.json': JSON.stringify({ extends: join(CHECKOUT, 'tsconfig.json'), include: ['.'] }),
});
afterAll(project.remove);
await project.atlas('generate');

describe('the examples of the samples', async () => {
  for (const path of project.list('generated')) if (path.endsWith('.test.ts')) await import(project.path(path));
});

test('the samples draw no warning, and compile', async () => {
  expect(blocks.filter(({ title }) => !title)).toEqual([]);
  expect(JSON.parse((await project.atlas('check', '--format', 'json')).stdout)).toEqual({ diagnostics: [] });
  const tsc = promisify(execFile)(join(CHECKOUT, 'node_modules/typescript/bin/tsc'), { cwd: project.root });
  expect((await tsc.catch((error) => error)).stdout).toBe('');
});

test('key and time give what their comments say', () => {
  const lines = [...samples['arithmetic.ts'].matchAll(/^(.*); \/\/ (.*)$/gm)];
  for (const [, call, shown] of lines) {
    const [actual, expected] = new Function('key', 'time', `return [${call}, ${shown}]`)(key, time);
    expect(actual, call).toBe(expected);
  }
  for (const method of Object.keys(time)) expect(lines.join()).toContain(`time.${method}(`);
});

test('a wrong handler fails as shown', async () => {
  const spec = 'specs/wallets.yaml';
  const [{ name, data }] = systemOf({ [spec]: samples[spec] }).capabilities[0].commands[0].examples;
  const { capability } = await import(project.path('generated/wallets/registry.ts'));
  const { default: handlers } = await import(project.path('specs/wrong.ts'));
  const check = examplesOf({ ...capability, handlers }, { spec }).command('Spend');
  expect(() => check(name, data)).toThrow(samples.failure.trim());
});

test('the task calls out, and its failure is reported', async () => {
  const server = createServer((_, response) => response.writeHead(404).end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  vi.stubEnv('DOORS_URL', `http://127.0.0.1:${server.address().port}`);
  const { registry } = await import(project.path('generated/registry.ts'));
  const traces = [];
  const runtime = createRuntime({ registry, store: memory(), log() {}, onTrace: (entry) => traces.push(entry) });
  onTestFinished(async () => {
    await runtime.stop();
    server.close().closeAllConnections();
    vi.unstubAllEnvs();
  });

  await runtime.dispatch('HoldRoom', { roomId: 'attic', date: '2026-03-08' }, { actor: { id: 'ada', roles: [] } });
  await runtime.drain();
  expect(traces.slice(-2)).toMatchObject([
    { type: 'ProgramDoor', code: 'no-such-door' },
    { type: 'ReportDoor', outcome: 'accepted' },
  ]);
});
