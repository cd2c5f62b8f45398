import { expect, test } from 'vitest';
import { catalogue } from '../../../generator/diagnostics/catalogue.js';

const INTRODUCTION = `<!-- Made from generator/diagnostics/rules/ by: npx vitest run test/generator/diagnostics/catalogue.test.ts -u -->

# Diagnostics

Every mistake that \`atlas check\` and \`atlas generate\` report has a code. An error in the YAML stops \`generate\` from
writing; a finding in a TypeScript module is reported after the new types are written. A warning about a handler is
silenced by naming it there, as in \`allow: [ATLAS011]\`. Errors cannot be silenced.`;

test('no two rules share a code', () => {
  expect(new Set(catalogue.map(({ code }) => code)).size).toBe(catalogue.length);
});

test('docs/diagnostics.md is current', async () => {
  const index = catalogue.map(
    ({ code, severity, title }) => `| [${code}](#${code.toLowerCase()}) | ${severity} | ${title} |`,
  );
  const sections = catalogue.map(({ code, title, explanation }) => `## ${code}\n\n**${title}.** ${explanation}`);
  const page = [INTRODUCTION, ['| Code | Severity | Rule |', '|---|---|---|', ...index].join('\n'), ...sections];
  await expect(`${page.join('\n\n')}\n`).toMatchFileSnapshot('../../../docs/diagnostics.md');
});
