// The benchmark's own Atlas project. It is generated inside the checkout, where `atlas-spec` resolves to the built package.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { buildSync } from 'esbuild';
import { createRuntime, postgres } from '../../dist/runtime/index.js';

const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
export const SCRATCH = join(CHECKOUT, '.scratch/bench');
export const ATLAS = join(CHECKOUT, 'dist/generator/cli/main.js');
export const BYSTANDERS = Array.from({ length: 100 }, (_, at) => `bystander${at}`);
export const CALLER = { id: 'caller', roles: [] };

const ROOT = join(SCRATCH, 'runtime');

export function writeFiles(root: string, files: Record<string, string>) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
}

/** A capability with a consumer, which has no use for the measured fact. */
function bystander(name: string) {
  const fact = `Heard${name}`;
  return {
    [`specs/${name}.yaml`]: `capability: ${name}
emits: { ${fact}: {} }
reactions: { ${fact}: { examples: [{ name: listens, fact: {}, expect: { emits: [] } }] } }`,
    [`specs/${name}.decide.ts`]: `export default { reactions: { ${fact}: (_, d) => d.accept() } };`,
  };
}

export function generateProject() {
  rmSync(ROOT, { recursive: true, force: true });
  cpSync(new URL('specs', import.meta.url), join(ROOT, 'specs'), { recursive: true });
  for (const name of BYSTANDERS) writeFiles(ROOT, bystander(name));
  execFileSync(process.execPath, [ATLAS, 'generate', '--cwd', ROOT], { stdio: 'pipe' });
  const entryPoints = [join(ROOT, 'generated/registry.ts')];
  buildSync({ entryPoints, bundle: true, packages: 'external', format: 'esm', outfile: join(ROOT, 'registry.js') });
}

/** A runtime for some of the project's capabilities, with default settings but for `options`. */
export async function openAtlas(url: string, capabilities: string[], options = {}) {
  const { registry } = await import(pathToFileURL(join(ROOT, 'registry.js')).href);
  const chosen = { ...registry, capabilities: registry.capabilities.filter(({ name }) => capabilities.includes(name)) };
  const runtime = createRuntime({ registry: chosen, store: postgres({ url }), ...options });
  await runtime.migrate();
  return runtime;
}
