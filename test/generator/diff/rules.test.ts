import { expect, test } from 'vitest';
import { readContract } from '../../../generator/contract/read.js';
import { idOf } from '../../../generator/diff/change.js';
import { DIFF_RULES, diff } from '../../../generator/diff/diff.js';
import { CASES } from './cases.js';

function contracts(texts: string | string[]) {
  return [texts].flat().map((text) => {
    return readContract({
      path: 'contract.yaml',
      text: text.startsWith('capability') ? text : `capability: a\n${text}`,
    });
  });
}

test.each(CASES)('$name: $finds', ({ before, after, finds, says }) => {
  const changes = diff(contracts(before), contracts(after));
  expect(changes.map(idOf).sort()).toEqual(finds.toSorted());
  if (says) expect(changes.map(({ message }) => message).join('\n')).toContain(says);
  expect(diff(contracts(after), contracts(after))).toEqual([]);
});

test('every rule has a case', () => {
  const tried = new Set(CASES.flatMap(({ finds }) => finds.map((id) => id.split(':')[0])));
  expect([...tried].sort()).toEqual(DIFF_RULES.map(({ id }) => id).sort());
});
