import { describe, expect, test } from 'vitest';
import { SPEC_LIMITS } from '../../../generator/diagnostics/limits.js';
import { capabilityOf, messagesOf } from '../../support/specs.js';

const lines = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join('\n');
const nested = (depth) => `fixtures: ${'['.repeat(depth - 1)}x${']'.repeat(depth - 1)}`;

describe('past a limit there is one message', () => {
  test.each([
    ['size', `# ${'x'.repeat(SPEC_LIMITS.fileBytes)}`, 'larger than the limit of 2 MiB'],
    ['one level too many', nested(SPEC_LIMITS.nesting + 1), 'limit of 64 levels'],
    ['a million brackets', `fixtures: ${'['.repeat(1_000_000)}`, 'limit of 64 levels'],
    ['block lists', `fixtures:\n${'- '.repeat(100_000)}x`, 'limit of 64 levels'],
    [
      'nesting through aliases',
      `fixtures:\n- &a0 x\n${lines(99, (at) => `- &a${at + 1} [*a${at}]`)}`,
      'limit of 64 levels',
    ],
    ['aliases of a long text', `fixtures:\n- &a ${'x'.repeat(100_000)}\n${lines(200, () => '- *a')}`, '500,000 values'],
    [
      'merges',
      `fixtures:\n- &a0 { x: 1 }\n${lines(30, (at) => `- &a${at + 1} { <<: [*a${at}, *a${at}] }`)}`,
      '500,000 values',
    ],
    ['renamed shapes', `shapes:\n  S0: int\n${lines(5000, (at) => `  S${at + 1}: S${at}`)}`, 'more than 32 steps'],
    ['required shapes', `shapes:\n  S0: int\n${lines(5000, (at) => `  S${at + 1}: { s: S${at} }`)}`, 'the 64 levels'],
  ])('%s', (_, text, words) => {
    expect(messagesOf(text)).toEqual([expect.stringMatching(new RegExp(`^ATLAS034 .*${words}`))]);
  });
});

test('the check stops at the limit of mistakes, and says so', () => {
  const messages = messagesOf(`shapes:\n${lines(1500, (at) => `  S${at}: int(${at}..-1)`)}`);
  expect(messages).toHaveLength(SPEC_LIMITS.mistakes + 1);
  expect(messages.at(-1)).toMatch(/^ATLAS034 the check stopped here/);
});

test('a flood of stray commas gives one message, and leaves stack traces as they were', () => {
  const { stackTraceLimit } = Error;
  expect(messagesOf(`fixtures: [${','.repeat(20_000)}]`)).toEqual(['ATLAS030 there is one comma too many here']);
  expect(Error.stackTraceLimit).toBe(stackTraceLimit);
});

test('the deepest nesting allowed is read', () => {
  expect(messagesOf(nested(SPEC_LIMITS.nesting))).toEqual([]);
});

test('thousands of aliases are ordinary', () => {
  const { facts } = capabilityOf(
    `fixtures: &payload { id: string }\nemits:\n${lines(3000, (at) => `  F${at}: *payload`)}`,
  );
  expect(facts).toHaveLength(3000);
});

test.each([
  ['plain', (at) => `S${at}`],
  ['refined', (at) => `{ $type: S${at}, $open: true }`],
])('%s named shapes that would double sixty times are never expanded', (_, use) => {
  const { facts } = capabilityOf(`
shapes:
  S0: { id: string }
${lines(60, (at) => `  S${at + 1}: { left?: ${use(at)}, right?: ${use(at)} }`)}
emits: { Grown: S60 }
reactions:
  Grown:
    needs: S60
    examples: [{ name: grows, fact: { left: {} }, expect: { facts: [{ type: Grown, right: {} }] } }]
    allow: [ATLAS011]`);
  expect(facts[0].payload.shape).toEqual({ kind: 'ref', name: 'S60' });
});

test('a cycle of thousands of handlers is found without recursion', () => {
  const count = 5000;
  const facts = lines(count, (at) => `  F${at}: {}`);
  const reactions = lines(count, (at) => `  F${at}: { emits: [F${(at + 1) % count}] }`);
  expect(messagesOf(`emits:\n${facts}\nreactions:\n${reactions}`)).toEqual([expect.stringMatching(/^ATLAS011 /)]);
});

test.each([
  ['UTF-16', 'i\0n\0t\0e\0n\0t\0', 'not UTF-8'],
  ['pasted spaces', 'emits:\n\u00A0\u00A0Lent: {}', 'non-breaking space'],
])('%s is named as the cause', (_, text, words) => {
  expect(messagesOf(text)).toEqual([expect.stringContaining(words)]);
});
