import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { readContract } from '../../../generator/contract/read.js';
import { emitSpecSchema } from '../../../generator/editor/spec-schema.js';
import { emitContract } from '../../../generator/emit/contract.js';
import { loadCapability } from '../../../generator/emit/validators.js';
import { spellFields } from '../../../generator/model/shapes/inspect.js';
import { capabilityOf } from '../../support/specs.js';

const suitsEditor = new Ajv({ strict: false }).compile(JSON.parse(emitSpecSchema()[0][1]));

test.each([
  ['{ renamedFrom: Sold, cents: int }', 'Sold', '{ cents: int }'],
  ['{ renamedFrom: Sold, payload: { cents: int } }', 'Sold', '{ cents: int }'],
  ['{ renamedFrom: Sold, payload: Sale }', 'Sold', '{ cents: int }'],
  ['{ renamedFrom: Sold, $type: Sale }', 'Sold', '{ cents: int }'],
  ['{ renamedFrom: Sold, payload: string }', 'Sold', '{ payload: string }'],
  ['{ renamedFrom: Sold, payload: Sale, id: int }', 'Sold', '{ payload: Sale, id: int }'],
  ['{ renamedFrom: Timestamp, cents: int }', 'Timestamp', '{ cents: int }'],
  ['{ $renamedFrom: Sale, payload: Sale }', 'Sale', '{ cents: int }'],
  ['{ renamedFrom: string, to: string }', undefined, '{ renamedFrom: string, to: string }'],
  ['{ renamedFrom: Sale }', undefined, '{ renamedFrom: Sale }'],
  ['{ payload: Sale }', undefined, '{ payload: Sale }'],
])('the fact %s has the first name %s', (written, firstName, fields) => {
  const text = `renamedFrom: old\nshapes: { Sale: { cents: int } }\nemits: { SaleMade: ${written} }`;
  const capability = capabilityOf(text);
  const { renamedFrom, facts } = loadCapability(capability);
  expect([renamedFrom, facts[0].renamedFrom, spellFields(facts[0].payload)]).toEqual(['old', firstName, fields]);
  const contract = readContract({ path: 'contract.yaml', text: emitContract(capability)[0][1] });
  expect([contract.renamedFrom, contract.emits.get('SaleMade').renamedFrom]).toEqual(['old', firstName]);
  expect(suitsEditor(parse(`capability: a\n${text}`))).toBe(true);
});
