import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadCapability } from '../../../generator/emit/validators.js';
import { Conformer } from '../../../runtime/spec/shapes/conform.js';
import { normalForm } from '../../../runtime/spec/shapes/normal-form.js';
import { parse } from '../../../runtime/spec/shapes/parse.js';
import { AWKWARD_TEXTS, nearValues, scopedShapes, values } from '../../support/arbitraries.js';

function moduleOf(named, ...shapes) {
  const facts = shapes.map((shape, at) => ({ name: `F${at}`, payload: { shape, named } }));
  const none = { collections: [], sends: [], commands: [], reactions: [], queries: [], views: [], tasks: [] };
  return loadCapability({ name: 'a', named, facts, statuses: {}, ...none }).facts.map(({ payload }) => payload);
}

const codecOf = (shape, named = {}) => moduleOf(named, shape)[0];

test('a validator agrees with the walk that words the issues', () => {
  const cases = scopedShapes.chain((scoped) =>
    fc.tuple(fc.constant(scoped), values(scoped), fc.array(nearValues(scoped), { minLength: 12 })),
  );
  const verdicts = { true: 0, false: 0 };
  fc.assert(
    fc.property(cases, ([scoped, valid, near]) => {
      const codec = codecOf(scoped.shape, scoped.named);
      expect(normalForm(codec)).toEqual(normalForm(scoped));
      expect(parse(scoped, valid, 'exact').ok).toBe(true);
      for (const value of [valid, ...near]) {
        for (const surplus of ['refuse', 'drop', 'exact'] as const) {
          const canonical = new Conformer(scoped.named, surplus, Infinity).walk(scoped.shape, value);
          const { ok } = parse(scoped, value, surplus);
          expect(codec.validate(canonical)).toBe(ok);
          verdicts[`${ok}`]++;
        }
      }
    }),
    { seed: 1, numRuns: 400 },
  );
  expect(Math.min(verdicts.true, verdicts.false)).toBeGreaterThan(2000);
});

test('a length is counted in code points', () => {
  const { validate } = codecOf({ kind: 'string', min: 2, max: 3 });
  expect(['😀', '😀😀', '😀😀😀', 'x😀😀x', 'xx'].map((text) => validate(text))).toEqual([
    false,
    true,
    true,
    false,
    true,
  ]);
});

test('a $doc is left out, but not a field or a default that has its name', () => {
  const field = { name: 'doc', shape: { kind: 'json', default: { doc: 1 } } };
  const documented = { ...field, shape: { ...field.shape, doc: 'B.' } };
  expect(codecOf({ kind: 'object', doc: 'A.', fields: [documented] }).shape).toEqual({
    kind: 'object',
    fields: [field],
  });
});

test('a shape may be a variant of a union inside itself', () => {
  const next = { kind: 'union', tag: 'is', variants: [{ name: 'link', shape: { kind: 'ref', name: 'Link' } }] };
  const { validate } = codecOf(
    { kind: 'ref', name: 'Link' },
    { Link: { kind: 'object', fields: [{ name: 'next', shape: next, optional: true }] } },
  );
  expect(validate({ next: { is: 'link', next: { is: 'link' } } })).toBe(true);
  expect(validate({ next: { is: 'link', next: {} } })).toBe(false);
});

test('thousands of fields or enum values do not nest', () => {
  const names = Array.from({ length: 5000 }, (_, at) => `n${at}`);
  const { validate } = codecOf({ kind: 'object', fields: names.map((name) => ({ name, shape: { kind: 'boolean' } })) });
  const all = Object.fromEntries(names.map((name) => [name, true]));
  expect([validate(all), validate({ ...all, n4999: 1 })]).toEqual([true, false]);
  expect(['n4999', 'n5000'].map(codecOf({ kind: 'enum', values: names }).validate)).toEqual([true, false]);
});

test('a capability may have thousands of distinct shapes', () => {
  const codecs = moduleOf({}, ...Array.from({ length: 5000 }, (_, max) => ({ kind: 'string', max })));
  expect(codecs.findIndex(({ validate }) => validate('x'.repeat(4000)))).toBe(4000);
});

test('a pattern is not tried on text that its length or format refuses', () => {
  const slow = { kind: 'string', pattern: '^(a+)+$' };
  for (const guard of [{ max: 10 }, { format: 'email' }]) {
    expect(codecOf({ ...slow, ...guard }).validate(`${'a'.repeat(80)}!`)).toBe(false);
  }
});

test.each([...AWKWARD_TEXTS, '\nexport const x', '\u2028', '__proto__', 'toString'])(
  'the text %j stays a name, a tag and a value',
  (text) => {
    const body = { kind: 'object', fields: [{ name: `${text}!`, shape: { kind: 'enum', values: [text] } }] };
    const { validate } = codecOf({ kind: 'union', tag: text, variants: [{ name: text, shape: body }] });
    expect(validate({ [text]: text, [`${text}!`]: text })).toBe(true);
    expect(validate({ [text]: text, [`${text}!`]: 'other' })).toBe(false);
  },
);
