import type { Handlers, OnOrderCancelledHandler, StockRecord } from '../generated/stock/types.js';
import { mergeLines } from './lines.js';

const NONE: StockRecord = { received: 0, available: 0 };

function adjusted(level: StockRecord | null | undefined, by: number): StockRecord {
  const { received, available } = level ?? NONE;
  return { received, available: available + by };
}

// An order's facts arrive in the order in which they happened, so a release never overtakes its reservation.
const release: OnOrderCancelledHandler = ({ fact: { orderId }, state: { reservation, stock } }, d) => {
  return d.accept({
    write: reservation.lines.map(({ sku, quantity }) => d.write('stock', sku, adjusted(stock[sku], quantity))),
    remove: [d.remove('reservations', orderId)],
    emit: [d.fact('StockReleased', { orderId })],
  });
};

export default {
  commands: {
    ReceiveStock({ input: { sku, quantity }, state: { level } }, d) {
      const { received, available } = level ?? NONE;
      const next = { received: received + quantity, available: available + quantity };
      return d.accept({ write: [d.write('stock', sku, next)], result: { available: next.available } });
    },
  },

  reactions: {
    OrderPlaced({ fact, state: { stock } }, d) {
      const { orderId } = fact;
      const lines = mergeLines(fact.lines);
      const shortSkus = lines
        .filter(({ sku, quantity }) => (stock[sku]?.available ?? 0) < quantity)
        .map(({ sku }) => sku);
      // Accepted, not rejected: a rejection would commit nothing, and nobody would hear of it.
      if (shortSkus.length > 0) return d.accept({ emit: [d.fact('ReservationFailed', { orderId, shortSkus })] });
      return d.accept({
        write: [
          ...lines.map(({ sku, quantity }) => d.write('stock', sku, adjusted(stock[sku], -quantity))),
          d.write('reservations', orderId, { lines }),
        ],
        emit: [d.fact('StockReserved', { orderId })],
      });
    },
    OrderCancelled: release,
    OrderExpired: release,
  },
} satisfies Handlers;
