import { expect, test } from 'vitest';
import { borrow, findingsIn } from './support.js';

const codesOf = (code) => findingsIn(borrow("return d.reject('too-long');", code)).map(({ code }) => code);

test.each([
  ['sums of texts', `x = ${"'a,;' + ".repeat(50_000)}1;`],
  ['calls', `x${'.a(1, 2)'.repeat(50_000)};`],
  ['casts', `x = 1${' as const'.repeat(50_000)};`],
  ['branches', `${'if (a) throw b;\nelse '.repeat(50_000)}c;`],
  ['a chain in a template', `x = \`\${${'!'.repeat(50_000)}a}\`;`],
])('%s past the limit are refused', (_, code) => {
  expect(codesOf(code)).toEqual(['ATLAS107']);
});

test.each([
  ['a chain below the limit', `x = ${'a + '.repeat(1990)}1;`],
  ['many statements', 'x = a.b + 1;\n'.repeat(3000)],
  ['no semicolons', Array.from({ length: 3000 }, (_, at) => `const x${at} = a.b + 1\n`).join('')],
  ['a long list', `x = [${'{ a: -1 }, '.repeat(3000)}];`],
  [
    'signs in texts and comments',
    `/* ${'-'.repeat(3000)} */ x = \`\${a}${'+'.repeat(3000)}\` + '${'.'.repeat(3000)}';`,
  ],
])('%s is read', (_, code) => {
  expect(codesOf(code)).toEqual([]);
});
