import { Ajv2020 } from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonSchema, SchemaWriter } from '../../../generator/print/json-schema.js';
import { canonicalInstant, formats } from '../../../runtime/spec/shapes/formats.js';
import { parse } from '../../../runtime/spec/shapes/parse.js';
import { nearValues, scopedShapes, values } from '../../support/arbitraries.js';

const ajv = new Ajv2020({
  strict: false,
  ownProperties: true,
  formats: {
    'date-time': (text) => canonicalInstant(text) !== undefined,
    date: formats.date,
    uuid: (text) => formats.uuid(text.toLowerCase()),
    'idn-email': formats.email,
  },
});

test("a writer's schema accepts what the runtime accepts, and a reader's what it then holds", () => {
  // ajv itself ignores a property called `__proto__`.
  const cases = scopedShapes
    .filter((scoped) => !JSON.stringify(scoped).includes('"name":"__proto__"'))
    .chain((scoped) => fc.tuple(fc.constant(scoped), values(scoped), fc.array(nearValues(scoped), { minLength: 8 })));
  fc.assert(
    fc.property(cases, fc.constantFrom('refuse', 'drop', 'exact'), ([scoped, valid, near], surplus) => {
      const written = ajv.compile(jsonSchema(scoped, { side: 'writer', surplus }));
      const read = ajv.compile(jsonSchema(scoped, { side: 'reader', surplus: 'exact' }));
      for (const value of [valid, ...near]) {
        const parsed = parse(scoped, value, surplus);
        expect(written(value)).toBe(parsed.ok);
        if (parsed.ok) expect(read(parsed.value)).toBe(true);
      }
    }),
    { seed: 1, numRuns: 150 },
  );
});

test('marks and definitions are written out', () => {
  const named = { Size: { kind: 'enum', values: ['s'], nullable: true, doc: 'How big.' }, Unused: { kind: 'json' } };
  const fields = [{ name: 'size', shape: { kind: 'ref', name: 'Size', default: 's', sensitive: true } }];
  const writer = new SchemaWriter(named, { side: 'reader', surplus: 'drop', refPrefix: '#/shop.' });
  expect(writer.schemaOf({ kind: 'object', fields })).toEqual({
    type: 'object',
    properties: { size: { $ref: '#/shop.Size', default: 's', 'x-sensitive': true } },
    required: ['size'],
  });
  expect(writer.definitions()).toEqual({
    Size: { description: 'How big.', type: ['string', 'null'], enum: ['s', null] },
  });
});
