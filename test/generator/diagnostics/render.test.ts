import { expect, test } from 'vitest';
import { renderGithub, renderJson } from '../../../generator/diagnostics/render/machine.js';
import { renderText } from '../../../generator/diagnostics/render/text.js';

function span(text: string, marked: string, path = 'specs/a.yaml') {
  const start = text.indexOf(marked);
  return { file: { path, text }, start, end: start + marked.length };
}

const error = (at, more = {}) => ({ code: 'ATLAS001', severity: 'error' as const, message: 'Wrong.', at, ...more });
const frame = (at) =>
  renderText([error(at)])
    .split('\n')
    .slice(3, 5)
    .map((line) => line.slice(4));

test('a diagnostic shows its place, the other places and the fix', () => {
  const related = [{ at: span(`${'\n'.repeat(11)}  Borrow:`, 'Borrow', 'specs/b.yaml'), label: 'first here' }];
  const diagnostic = error(span('commands:\n  Borrow:\n', 'Borrow'), { related, help: 'Write:\nLend:' });
  expect(renderText([diagnostic])).toBe(`error[ATLAS001]: Wrong.
  --> specs/a.yaml:2:3
   |
 2 |   Borrow:
   |   ^^^^^^
  ::: specs/b.yaml:12:3
   |
12 |   Borrow:
   |   ------ first here
   = help: Write:
     Lend:

Found 1 error.`);
});

test.each([
  ['tabs', '\ta: bad', '    a: bad', 7],
  ['CRLF', 'x\r\na: bad\r\ny', 'a: bad', 3],
  ['a byte-order mark', '\uFEFFa: bad', 'a: bad', 3],
  ['wide characters', '名前😀: bad', '名前😀: bad', 8],
  ['combining marks', 'e\u0301: bad', 'e\u0301: bad', 3],
  ['control characters', '\u001b[2J\u202e bad', '\\u{1b}[2J\\u{202e} bad', 18],
])('the mark lines up after %s', (_, text, shown, indent) => {
  expect(frame(span(text, 'bad'))).toEqual([shown, `${' '.repeat(indent)}^^^`]);
});

test('a very long line is cut around the mark', () => {
  const [line, marks] = frame(span(`${'x'.repeat(1e6)}bad${'y'.repeat(1e6)}`, 'bad'));
  expect(line).toMatch(/^\.\.\.x{100}bady{60}\.\.\.$/);
  expect(marks.indexOf('^^^')).toBe(line.indexOf('bad'));
});

test('a span over several lines is marked on its first, and an empty file still has a frame', () => {
  expect(frame(span('a: [1,\n  2]', '[1,\n  2]'))).toEqual(['a: [1,', '   ^^^']);
  expect(frame(span('', ''))).toEqual(['', '^']);
});

test('messages and paths cannot drive the terminal', () => {
  expect(renderText([error(span('a', 'a', 'specs/\u001b.yaml'), { message: '\u001b', help: '\u001b' })])).not.toContain(
    '\u001b',
  );
});

test('JSON counts lines and columns from 1', () => {
  expect(JSON.parse(renderJson([error(span('\uFEFFa:\r\n  bad', 'bad'))]))).toEqual({
    diagnostics: [
      {
        code: 'ATLAS001',
        severity: 'error',
        message: 'Wrong.',
        file: 'specs/a.yaml',
        line: 2,
        column: 3,
        endLine: 2,
        endColumn: 6,
      },
    ],
  });
});

test('a GitHub annotation is one line, whatever its text holds', () => {
  const diagnostic = error(span('bad', 'bad', 'specs/a,b:c%.yaml'), { message: '100%\r\n::error::x', help: 'Fix.' });
  expect(renderGithub([diagnostic])).toBe(
    '::error file=specs/a%2Cb%3Ac%25.yaml,line=1,col=1,endColumn=4,title=ATLAS001::100%25%0D%0A::error::x%0Ahelp: Fix.',
  );
});
