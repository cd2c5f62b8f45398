import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { tempProject } from '../../support/project.js';
import { SPECS } from './fixture.js';

test('atlas schema prints every contract, with shapes that a JSON Schema validator can use alone', async () => {
  const { code, stdout } = await tempProject(SPECS).atlas('schema');
  expect(code).toBe(0);
  const { billing, rooms } = JSON.parse(stdout).capabilities;
  expect(billing.commands.Charge).toMatchObject({ access: 'internal', emits: ['Charged'], sends: [], rejects: {} });
  expect(rooms.commands.Book).toMatchObject({ rejects: { closed: 422, 'room-taken': 409 }, schedules: ['Sweep'] });
  expect(rooms.emits.Booked).toMatchObject({
    version: 2,
    upgrades: [{ from: { required: ['bookingId', 'room', 'day'] } }],
  });

  const accepts = new Ajv2020({ strict: false, validateFormats: false }).compile(rooms.owns.bookings.record);
  const record = { roomId: 'r', day: '2026-03-01', seats: 2, guests: [], labels: {}, payment: { kind: 'cash' } };
  expect(accepts({ ...record, agenda: { title: 'a', parts: [{ title: 'b', parts: [] }] } })).toBe(true);
  expect(accepts({ ...record, agenda: { title: 'a', parts: [{ title: 7, parts: [] }] } })).toBe(false);
  expect(accepts({ ...record, surplus: 1 })).toBe(false);
});
