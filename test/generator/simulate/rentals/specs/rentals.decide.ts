import { time } from 'atlas-spec/runtime';

const HOUR = 3_600_000;

export default {
  commands: {
    Open({ input: { plate, days, from }, now }, d) {
      const rentalId = d.id();
      return d.accept({
        write: [d.write('rentals', rentalId, { plate, status: 'open', meter: 0, days, from })],
        emit: [d.fact('Opened', { rentalId })],
        schedule: [d.schedule('Meter', { rentalId }, time.add(now, HOUR))],
        result: { rentalId },
      });
    },
    Close({ input: { rentalId }, state: { rental } }, d) {
      if (rental?.status !== 'paid') return d.reject('not-paid');
      const write = [d.write('rentals', rentalId, { ...rental, status: 'closed' })];
      return d.accept({ write, emit: [d.fact('Closed', { rentalId, days: rental.days })] });
    },
    BankPaid({ input: { rentalId }, state: { rental } }, d) {
      if (rental?.status !== 'open') return d.reject('not-open');
      return d.accept({ write: [d.write('rentals', rentalId, { ...rental, status: 'paid' })] });
    },
    // It throws unless it is sent by its timer alone.
    Meter({ input: { rentalId }, state: { rental }, now }, d) {
      const write = [d.write('rentals', rentalId, { ...rental, meter: rental.meter + 1 })];
      return d.accept({ write, schedule: [d.schedule('Meter', { rentalId }, time.add(now, 1 * HOUR))] });
    },
    Sweep: ({ state: { sweep } }, d) =>
      d.accept({ write: [d.write('sweeps', 'all', { count: (sweep?.count ?? 0) + 1 })] }),
  },
  queries: {
    Days: ({ state: { rental } }, d) => (rental ? d.answer({ days: rental.days }) : d.reject('unknown')),
  },
};
