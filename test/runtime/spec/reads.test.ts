import { expect, test } from 'vitest';
import { isChecked, keyOf, pathsOfKey, sourcesOf } from '../../../runtime/spec/reads.js';

const path = (name) => ['input', name];
const parts = { kind: 'parts', parts: [{ path: path('a') }, { const: 'x' }] };
const many = { kind: 'many', paths: [path('a'), path('b')] };
const one = { kind: 'one', path: path('a') };
const fn = { kind: 'fn', name: 'keys', many: true };
const where = [
  { field: 'f', is: 'eq', to: { path: path('a') } },
  { field: 'g', is: 'gt', to: { const: 0 } },
];

test.each([
  [{ kind: 'record', collection: 'loans', key: parts, checked: true }, { collection: 'loans' }, parts, true, 'a'],
  [{ kind: 'record', collection: 'loans', key: many, checked: false }, { collection: 'loans' }, many, false, 'ab'],
  [{ kind: 'row', view: 'due', key: one }, { view: 'due' }, one, false, 'a'],
  [{ kind: 'row', view: 'due', key: fn }, { view: 'due' }, fn, false, ''],
  [
    { kind: 'page', source: { view: 'due' }, where, order: [], after: path('b'), limit: 5, offset: path('c') },
    { view: 'due' },
    undefined,
    false,
    '',
  ],
])('read %# gives its source, key, check and paths', (read, source, key, checked, fields) => {
  expect(sourcesOf(read)).toEqual([source]);
  expect(keyOf(read)).toBe(key);
  expect(isChecked(read)).toBe(checked);
  expect(key ? pathsOfKey(key) : []).toEqual([...fields].map(path));
});
