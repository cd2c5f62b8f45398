// biome-ignore-all lint/suspicious/noTemplateCurlyInString: The strings are source code.
import { expect, test } from 'vitest';
import { borrow, findingsIn } from './support.js';

const check = (code: string) => findingsIn(borrow(`const day = new Date(now); ${code};\nreturn d.reject('too-long');`));

test.each([
  ['day.getHours()', 'time zone'],
  ["day['getDay']()", 'time zone'],
  ['day.setDate(1)', 'time zone'],
  ['input.when?.getTimezoneOffset()', 'time zone'],
  ['class Day { getDay() { return day.getDay(); } } new Day().getDay()', 'time zone'],
  ['new Date(2026, 0, 1)', 'time zone'],
  ['const D = Date; new D(...input.parts)', 'time zone'],
  ["new Date('2026-03-01T09:00')", 'time zone'],
  ['new Date(`${input.date}T${input.time}`)', 'time zone'],
  ["Date.parse(input.date + 'T00:00:00')", 'time zone'],
  ["new Date('March 1, 2026')", 'time zone'],
  ['`on ${day}`', 'time zone'],
  ['day.toString()', 'time zone'],
  ["day.toLocaleString('en')", 'time zone'],
  ["day.toLocaleDateString('en', { month: 'long' })", 'time zone'],
  ["new Intl.DateTimeFormat('en')", 'time zone'],
  ['input.days.toLocaleString()', 'language'],
  ['input.loanId.toLocaleUpperCase()', 'language'],
  ['input.all.sort((a, b) => a.localeCompare(b))', 'language'],
  ["'a'.localeCompare('b', undefined, { numeric: true })", 'language'],
  ['const { Collator } = Intl; new Collator([])', 'language'],
  ['Intl.NumberFormat()', 'language'],
])('%s depends on the %s', (code, setting) => {
  expect(check(code)).toMatchObject([{ code: 'ATLAS109', message: expect.stringContaining(`on the ${setting} of`) }]);
});

test.each([
  'day.getUTCHours() + day.getTime() + day.toISOString(); day.setUTCDate(1)',
  "new Date(Date.UTC(2026, 0)); new Date('2026-03-01'); new Date(day.getTime() + 1)",
  "new Date(`${input.date}T00:00:00Z`); new Date('2026-03-01T09:00-05:00'); new Date(`${input.month}-01`)",
  'new Date(`${input.date}T09:00${input.offset}`)',
  "input.days.toLocaleString('en'); 'a'.localeCompare('b', input.language)",
  "const options = { timeZone: 'UTC' }; day.toLocaleString('en', options); new Intl.DateTimeFormat('en', { ...options })",
  'const shift = { getHours: () => 8 }; shift.getHours()',
  'input instanceof Function',
])('%s is the same everywhere', (code) => {
  expect(check(code)).toEqual([]);
});
