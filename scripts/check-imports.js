// Part of `npm run lint`: imports run one way between folders, and the generator reaches the runtime by its entries.
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { parseSync } from 'oxc-parser';

/** Lowest first. A part may import only the parts before it. */
const LAYERS = {
  runtime: `support terminal spec stores api decide reads transaction services releases jobs delivery timers tasks
    dispatch operations engine http client server operator testing index.ts spec-entry.ts tools-entry.ts`,
  generator: `diagnostics print files load model scenarios check analyse.ts compile.ts contract editor emit project diff
    init simulate dev cli`,
};
const ENTRIES = ['runtime/spec-entry.ts', 'runtime/tools-entry.ts'];

function problemWith(file, target) {
  const [[tree, part], [targetTree, targetPart]] = [file.split('/'), target.split('/')];
  if (tree !== targetTree) {
    if (tree === 'runtime') return 'the runtime imports nothing outside itself';
    return ENTRIES.includes(target) ? undefined : `the generator reaches the runtime through ${ENTRIES.join(' or ')}`;
  }
  const order = LAYERS[tree].split(/\s+/);
  const unlisted = [part, targetPart].find((name) => !order.includes(name));
  if (unlisted) return `give ${tree}/${unlisted} a place in scripts/check-imports.js`;
  return order.indexOf(targetPart) > order.indexOf(part) ? `${part} lies below ${targetPart}` : undefined;
}

function importsOf(file) {
  const text = readFileSync(file, 'utf8');
  const { staticImports, staticExports, dynamicImports } = parseSync(file, text).module;
  const requests = [...staticImports, ...staticExports.flatMap(({ entries }) => entries), ...dynamicImports];
  const paths = requests.flatMap(({ moduleRequest: at }) => (at ? [text.slice(at.start + 1, at.end - 1)] : []));
  return new Set(paths.filter((path) => path.startsWith('.')));
}

for (const tree of Object.keys(LAYERS)) {
  for (const name of readdirSync(tree, { recursive: true }).filter((path) => path.endsWith('.ts'))) {
    const file = `${tree}/${name.replaceAll('\\', '/')}`;
    for (const path of importsOf(file)) {
      const problem = problemWith(file, posix.join(posix.dirname(file), path).replace(/\.js$/, '.ts'));
      if (!problem) continue;
      console.error(`${file} may not import ${path}: ${problem}.`);
      process.exitCode = 1;
    }
  }
}
