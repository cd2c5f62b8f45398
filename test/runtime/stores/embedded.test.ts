import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { embedded } from '../../../runtime/index.js';
import { openBank } from '../conformance/harness.js';

it('keeps its data in a folder, for one store at a time', async () => {
  const root = mkdtempSync(join(tmpdir(), 'atlas embedded '));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const store = () => embedded({ dir: join(root, 'not', 'yet', 'there') });
  const [first, second] = [await openBank(store), await openBank(store)];
  await first.send('Deposit', { account: 'a', amount: 3 });
  await expect(second.runtime.migrate()).rejects.toThrow(/is open in another store of this process/);
  await first.runtime.stop();
  await second.runtime.drain();
  expect((await second.runtime.read('trails', 'a')).amounts).toEqual([3]);
});
