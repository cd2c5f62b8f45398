import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';

const read = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
const promises = read('docs/guarantees.md')
  .split(/^## /m)
  .filter((section) => /^\d/.test(section));

it('lists promises 1 to 15', () => {
  expect(promises.map((section) => Number.parseInt(section, 10))).toEqual([
    1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
  ]);
});

it.each(promises.map((section) => [section.split('\n')[0], section]))('%s cites tests that exist', (_, section) => {
  const cited = [...section.matchAll(/^\| `(.+)` \| (.+) \|$/gm)];
  expect(section).toContain('**Limits.**');
  expect(cited).not.toEqual([]);
  for (const [, file, name] of cited) {
    const titles = [...read(file).matchAll(/(?:\bit|\))\(\s*(['"])(.+?)\1,/g)].map(([, , title]) => title);
    expect(titles, file).toContainEqual(expect.stringContaining(name.replaceAll('…', '%s')));
  }
});
