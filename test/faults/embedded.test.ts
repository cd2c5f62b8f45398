import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { createRuntime, embedded } from '../../runtime/index.js';
import { startChild } from './support/child.js';
import { lab } from './support/lab.js';

it('refuses a second process on one embedded directory, and takes over from a killed one', async () => {
  const dir = mkdtempSync(join(tmpdir(), 'atlas-embedded-'));
  const holder = startChild(new URL('support/embedded-holder.ts', import.meta.url), { dir });
  const runtime = createRuntime({ registry: lab(), store: embedded({ dir }) });
  onTestFinished(async () => {
    await Promise.all([holder.kill(), runtime.stop()]);
    rmSync(dir, { recursive: true });
  });
  const add = () => runtime.dispatch('Add', {}, { actor: null });
  expect(await holder.spoke).toMatchObject({ result: { n: 1 } });
  expect(await add()).toMatchObject({
    code: 'store-failed',
    reason: expect.stringContaining(`is open in process ${holder.process.pid}`),
  });
  await holder.kill();
  expect(await add()).toMatchObject({ result: { n: 2 } });
  await runtime.drain();
  expect(await runtime.read('said', 'all')).toEqual({ lines: ['a=1', 'a=2'] });
});
