import { time } from 'atlas-spec/runtime';
import type { Handlers, OrdersRecord, PlaceOrderProducts } from '../generated/orders/types.js';
import { mergeLines } from './lines.js';

const TIME_TO_PAY_MS = 30 * 60_000;
const TIME_TO_CANCEL_MS = 24 * 60 * 60_000;
const MOST_EXTENSIONS = 3;

function awaitsPayment({ status }: OrdersRecord): boolean {
  return status === 'placed' || status === 'reserved';
}

export default {
  commands: {
    PlaceOrder({ input, state, actor, now }, d) {
      const { orderId } = input;
      // The read's `or` has seen to it that each product is there.
      const lines = input.lines.map((line) => ({ ...line, ...(state.products[line.sku] as PlaceOrderProducts) }));
      const short = mergeLines(lines).find(({ sku, quantity }) => (state.stock[sku]?.available ?? 0) < quantity);
      if (short) return d.reject('out-of-stock', { sku: short.sku });

      const customerId = actor.id;
      const total = lines.reduce((sum, { price, quantity }) => sum + price * quantity, 0);
      const expiresAt = time.add(now, TIME_TO_PAY_MS);
      return d.accept({
        write: [d.write('orders', orderId, { customerId, lines, total, status: 'placed', expiresAt, gen: 1 })],
        emit: [d.fact('OrderPlaced', { orderId, customerId, lines: input.lines, total })],
        schedule: [d.schedule('ExpireOrder', { orderId, gen: 1 }, expiresAt)],
        result: { total, expiresAt },
      });
    },

    CancelOrder({ input: { orderId, reason }, state: { order }, actor, now, meta }, d) {
      const { status } = order;
      if (status === 'cancelled' || status === 'expired') return d.reject('order-closed', { status });
      const deadline = time.add(order.paidAt ?? order.expiresAt, TIME_TO_CANCEL_MS);
      if (status === 'paid' && now >= deadline && !actor.roles.includes('admin')) {
        return d.reject('too-late-to-cancel', { deadline });
      }
      return d.accept({
        write: [
          d.write('orders', orderId, { ...order, status: 'cancelled', cancelReason: reason, cancelledBy: meta.by }),
        ],
        emit: [d.fact('OrderCancelled', { orderId })],
      });
    },

    ExtendOrder({ input: { orderId }, state: { order } }, d) {
      if (!awaitsPayment(order)) return d.reject('order-not-open', { status: order.status });
      if (order.gen > MOST_EXTENSIONS) return d.reject('too-many-extensions', { most: MOST_EXTENSIONS });
      const gen = order.gen + 1;
      const expiresAt = time.add(order.expiresAt, TIME_TO_PAY_MS);
      return d.accept({
        write: [d.write('orders', orderId, { ...order, expiresAt, gen })],
        schedule: [d.schedule('ExpireOrder', { orderId, gen }, expiresAt)],
        result: { expiresAt },
      });
    },

    ExpireOrder({ input: { orderId, gen }, state: { order } }, d) {
      if (order.gen !== gen || !awaitsPayment(order)) return d.reject('timer-stale');
      return d.accept({
        write: [d.write('orders', orderId, { ...order, status: 'expired' })],
        emit: [d.fact('OrderExpired', { orderId })],
      });
    },
  },

  reactions: {
    StockReserved({ fact: { orderId }, state: { order } }, d) {
      if (order?.status !== 'placed') return d.reject('order-closed');
      return d.accept({
        write: [d.write('orders', orderId, { ...order, status: 'reserved' })],
        emit: [d.fact('OrderReserved', { orderId })],
      });
    },

    PaymentTaken({ fact: { orderId }, state: { order }, now }, d) {
      if (order?.status !== 'reserved') return d.reject('order-closed');
      return d.accept({
        write: [d.write('orders', orderId, { ...order, status: 'paid', paidAt: now })],
        emit: [d.fact('OrderPaid', { orderId, customerId: order.customerId, total: order.total })],
      });
    },
  },

  views: {
    orders: {
      OrderPlaced: ({ fact, at }) => ({ ...fact, status: 'placed', placedAt: at }),
      OrderReserved: ({ row }) => row && { ...row, status: 'reserved' },
      OrderPaid: ({ row }) => row && { ...row, status: 'paid' },
      OrderCancelled: ({ row }) => row && { ...row, status: 'cancelled' },
      OrderExpired: ({ row }) => row && { ...row, status: 'expired' },
    },
  },

  queries: {
    GetOrder: ({ state: { order } }, d) => d.answer(order),
    MyOrders: ({ state: { page } }, d) => d.answer(page),
    SalesReport: ({ state: { sales } }, d) => d.answer({ products: sales.items, more: sales.more }),
  },
} satisfies Handlers;
