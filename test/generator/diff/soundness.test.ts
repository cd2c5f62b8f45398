import fc from 'fast-check';
import { expect, test } from 'vitest';
import { contractOf } from '../../../generator/contract/contract.js';
import { readContract } from '../../../generator/contract/read.js';
import { diff } from '../../../generator/diff/diff.js';
import { emitContract } from '../../../generator/emit/contract.js';
import { parse } from '../../../runtime/spec/shapes/parse.js';
import type { ScopedShape, Surplus } from '../../../runtime/spec/shapes/shape.js';
import { acceptedValues, shapeChanges } from '../../support/mutations.js';
import { capabilityWith } from '../contract/fixture.js';

const numRuns = Number(process.env.PROPERTY_RUNS ?? 300);

function asStored(scoped: ScopedShape, values: unknown[]) {
  return values.map((value) => parse(scoped, value, 'refuse')).map((parsed) => parsed.ok && parsed.value);
}

test('no change is called safe for which an old value fails the new shape', () => {
  const verdicts = { safe: 0, flagged: 0 };
  const property = fc.property(shapeChanges, fc.nat(), ({ before, after }, seed) => {
    const [[path, text]] = emitContract(capabilityWith(before));
    const changes = diff([readContract({ path, text })], [contractOf(capabilityWith(after))]);

    function check(place: string, values: unknown[], reader: ScopedShape, surplus: Surplus) {
      const found = changes.filter(({ subject }) => subject.startsWith(place));
      if (found.some(({ severity }) => severity !== 'safe')) verdicts.flagged++;
      else {
        if (found.length > 0) verdicts.safe++;
        expect(
          values.filter((value) => !parse(reader, value, surplus).ok),
          place,
        ).toEqual([]);
      }
    }

    const sent = acceptedValues(before, seed);
    check('Quote.input', sent, after, 'refuse');
    check('Charge.input', sent, after, 'refuse');
    check('tariffs.record', asStored(before, sent), after, 'exact');
    check('Charged.payload', asStored(before, sent), after, 'refuse');
    // Outputs run the other way: new values meet the callers' old shape.
    check('Quote.output', asStored(after, acceptedValues(after, seed)), before, 'drop');
  });
  fc.assert(property, { seed: 5, numRuns, endOnFailure: true });
  expect(verdicts.safe).toBeGreaterThan(numRuns / 2);
  expect(verdicts.flagged).toBeGreaterThan(numRuns / 2);
});
