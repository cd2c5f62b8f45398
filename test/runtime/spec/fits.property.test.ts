import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isRefusal, misfits } from '../../../runtime/spec/shapes/fits.js';
import { parse } from '../../../runtime/spec/shapes/parse.js';
import { scopedShapes } from '../../support/arbitraries.js';
import { acceptedValues, shapeChanges } from '../../support/mutations.js';

const SURPLUS = ['refuse', 'drop', 'exact'] as const;
const numRuns = Number(process.env.PROPERTY_RUNS ?? 400);

test('where there is no misfit, the consumer takes every value of the producer', () => {
  let proofs = 0;
  const property = fc.property(shapeChanges, fc.nat(), ({ before, after }, seed) => {
    const raw = acceptedValues(before, seed);
    const canonical = raw.map((value) => parse(before, value, 'refuse')).map((it) => it.ok && it.value);
    for (const surplus of SURPLUS) {
      for (const origin of ['canonical', 'raw'] as const) {
        if (misfits(before, after, surplus, origin).some(isRefusal)) continue;
        proofs++;
        const refused = (origin === 'raw' ? raw : canonical).filter((value) => !parse(after, value, surplus).ok);
        expect(refused, `${origin} values, surplus ${surplus}`).toEqual([]);
      }
    }
  });
  fc.assert(property, { seed: 5, numRuns, endOnFailure: true });
  expect(proofs).toBeGreaterThan(numRuns);
});

test('every shape fits itself', () => {
  const property = fc.property(scopedShapes, (shape) => {
    for (const surplus of SURPLUS) expect(misfits(shape, structuredClone(shape), surplus, 'stored')).toEqual([]);
    expect(misfits(shape, shape, 'refuse', 'raw')).toEqual([]);
  });
  fc.assert(property, { seed: 5, numRuns: 200 });
});
