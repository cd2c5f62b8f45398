// The code of each released storage format, taken from this repository's history, to run beside today's.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const CHECKOUT = fileURLToPath(new URL('../../..', import.meta.url));
const PATHS = ['package.json', 'runtime', 'generator', 'test/support', 'test/runtime/formats/system.ts'];

/** By format: the commit that released it. */
export const RELEASED = { 1: 'def37a6' };

/** That release's `atlas-spec/runtime`, with its own `notes` system. It needs a clone with history. */
export async function releasedCode(format: number) {
  // Inside the checkout, so that the old code finds its packages.
  mkdirSync(join(CHECKOUT, '.scratch'), { recursive: true });
  const folder = mkdtempSync(join(CHECKOUT, '.scratch', 'released-'));
  try {
    const input = execFileSync('git', ['archive', RELEASED[format], ...PATHS], { cwd: CHECKOUT, maxBuffer: 2 ** 26 });
    execFileSync('tar', ['-x', '-C', folder], { input });
    return { ...(await import(join(folder, 'runtime/index.ts'))), ...(await import(join(folder, PATHS[4]))) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}
