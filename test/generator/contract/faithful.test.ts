import { expect, test } from 'vitest';
import { analyse } from '../../../generator/compile.js';
import { contractOf } from '../../../generator/contract/contract.js';
import { readContract } from '../../../generator/contract/read.js';
import { emitContract } from '../../../generator/emit/contract.js';
import { RUNTIME_CODES } from '../../../runtime/spec-entry.js';
import { capabilityOf, messagesOf } from '../../support/specs.js';

test("the runtime's own codes have the statuses that HTTP gives, whatever `statuses` says", () => {
  const spec = `statuses: { forbidden: 404 }
queries: { Ask: { access: user, output: {}, rejects: [${Object.keys(RUNTIME_CODES)}] } }`;
  expect(Object.fromEntries(contractOf(capabilityOf(spec)).queries.get('Ask').rejects)).toEqual(RUNTIME_CODES);
  expect(messagesOf(spec)).toEqual([expect.stringMatching(/^ATLAS049 .* 403$/)]);
});

test.each([
  [`enum('a' | "b")`, ['a', 'b']],
  [`enum('1' | '2')`, ['1', '2']],
  [`enum("'90s" | "now")`, ["'90s", 'now']],
  [`enum("it's" | 'a  b')`, ["it's", 'a  b']],
  [`enum('in progress')`, ['in progress']],
  [`enum('1..3')`, ['1..3']],
  [`enum(small (S) | large (L))`, ['small (S)', 'large (L)']],
  [`enum('[a' | 'b]')`, ['[a', 'b]']],
  [`enum(<18 | >65)`, ['<18', '>65']],
  [`enum([a] | [b])`, ['[a]', '[b]']],
  [`enum(01 | 02)`, ['01', '02']],
  [`enum(1 | 2 | many)`, ['1', '2', 'many']],
  [`enum(o'clock | 12")`, ["o'clock", '12"']],
])('%s has the same values in the spec and in its contract', (written, values) => {
  const capability = capabilityOf(`owns:\n  things:\n    record: ${written}`);
  const contract = readContract({ path: 'contract.yaml', text: emitContract(capability)[0][1] });
  expect(capability.collections[0].record.shape.values).toEqual(values);
  expect(contract.owns.get('things').record.shape.values).toEqual(values);
});

test.each(['[a | b]', '{a | b}', '(a | b)', '<a | b>', '[a, b]', "['a', 'b']", '[a | b] | c'])(
  'the brackets in enum(%s) are not taken for parts of its values',
  (list) => {
    const { diagnostics } = analyse([{ path: 'specs/a.yaml', text: `capability: a\nshapes: { G: "enum(${list})" }` }]);
    const help = list.endsWith('c') ? 'Leave them out' : 'Write `enum(a | b)`';
    expect(diagnostics).toMatchObject([{ severity: 'error', help: expect.stringContaining(help) }]);
  },
);

test.each([
  ['+0200', '120'],
  ['-0530', '-330'],
  ['+0300', '180'],
  ['+1000', '600'],
  ['+1200', '720'],
  ['2', '120'],
  ['+5.5', '330'],
  ["'+02:00'", '120'],
  ['UTC-5', '-300'],
  ['-300', undefined],
  ['0', undefined],
])('the zone %s is advised to be %s', (zone, minutes) => {
  const text = `capability: a\ncommands: { Do: { access: internal, every: { cron: '0 3 * * *', zone: ${zone} }, allow: [ATLAS009], examples: [{ name: a, expect: { emits: [] } }] } }`;
  const helps = analyse([{ path: 'specs/a.yaml', text }]).diagnostics.map(({ help }) => help);
  expect(helps).toEqual(minutes ? [expect.stringContaining(`write \`${minutes}\``)] : []);
});
