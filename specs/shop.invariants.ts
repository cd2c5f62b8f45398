import type { Invariants } from '../generated/registry.js';

/** The money is on its way back, or an admin has been asked to see to it. */
const REFUND_STATUSES = ['refunding', 'refund-stuck', 'refunded', 'voided'];

function isCalledOff({ status }: { status: string }): boolean {
  return status === 'cancelled' || status === 'expired';
}

export default {
  'stock is never negative': ({ all }) => all('stock').every(({ value }) => value.available >= 0),

  'stock is conserved': ({ all }) => {
    const held = all('reservations').flatMap(({ value }) => value.lines);
    const heldOf = (sku: string): number => held.reduce((sum, line) => sum + (line.sku === sku ? line.quantity : 0), 0);
    return all('stock').every(({ key, value }) => value.available + heldOf(key) === value.received);
  },

  'a cancelled or expired order holds no stock': ({ all, get }) =>
    all('orders').every(({ key, value }) => !isCalledOff(value) || get('reservations', key) === null),

  'any other order has its stock': ({ all, get }) =>
    all('orders').every(
      ({ key, value }) => isCalledOff(value) || (value.status !== 'placed' && get('reservations', key) !== null),
    ),

  'no order is both paid for and called off without a refund': {
    // A charge that is under way is refunded only when its task ends.
    eventually: ({ all, get }) =>
      all('orders').every(({ key, value }) => {
        const status = get('payments', key)?.status ?? 'declined';
        return !isCalledOff(value) || status === 'declined' || REFUND_STATUSES.includes(status);
      }),
  },

  'a paid order has its money': ({ all, get }) =>
    all('orders').every(({ key, value }) => {
      const payment = get('payments', key);
      return value.status !== 'paid' || (payment?.status === 'taken' && payment.amount === value.total);
    }),

  'an order waits for payment until its time is up, and no longer': ({ all, now }) =>
    all('orders').every(({ value: { status, expiresAt } }) =>
      status === 'reserved' ? now < expiresAt : status !== 'expired' || now >= expiresAt,
    ),

  'a paid order says when, so that the time to cancel it ends': ({ all }) =>
    all('orders').every(({ value }) => value.status !== 'paid' || value.paidAt !== undefined),

  'money that was taken is never written off as not charged': ({ all }) =>
    all('payments').every(({ value }) => value.status !== 'voided' || value.unanswered === true),

  'a card is kept only while it is being charged': ({ all }) =>
    all('payments').every(({ value }) => value.status === 'charging' || value.cardToken === null),

  'no product stays in a category that was merged away': ({ all, get }) =>
    all('products').every(({ value }) => get('categories', value.categoryId)?.mergedInto === null),
} satisfies Invariants;
