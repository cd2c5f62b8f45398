import { expect, test } from 'vitest';
import { Admission } from '../../runtime/dispatch/admission.js';
import { skipTime } from '../faults/support/clock.js';

test('overload is remembered when the line runs dry for a moment, and forgotten after a calm', () => {
  const skip = skipTime({ stopped: true });
  const admission = new Admission(10_000);
  for (let turn = 0; turn < 12; turn++) {
    admission.moved(100, 500);
    skip(1000);
  }
  expect([admission.hasRoom(99), admission.hasRoom(100)]).toEqual([true, false]);

  admission.moved(100, 0);
  expect([0, 199, 200].map((length) => admission.hasRoom(length))).toEqual([true, true, false]);

  skip(6000);
  expect([admission.hasRoom(0), admission.hasRoom(100_000)]).toEqual([true, true]);
});
