import type { Handlers } from '../generated/cancel-unfulfillable/types.js';

export default {
  reactions: {
    ReservationFailed({ fact: { orderId }, state: { order } }, d) {
      if (order?.status !== 'placed') return d.reject('order-closed');
      return d.accept({ send: [d.send('CancelOrder', { orderId, reason: 'out of stock' })] });
    },
  },
} satisfies Handlers;
