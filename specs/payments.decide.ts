import type { Charge, Handlers, OnOrderCancelledHandler, PaymentsRecord } from '../generated/payments/types.js';

type Status = PaymentsRecord['status'];

const HOLDS_NO_MONEY: readonly Status[] = ['declined', 'refunded', 'voided'];

/** Whether the payment is still at this charge, and in the status that the news is about. */
function isAt(payment: PaymentsRecord, charge: Charge, status: Status): boolean {
  return payment.chargeNumber === charge.chargeNumber && payment.status === status;
}

/** Only a charge that is under way needs the card. */
function moved(payment: PaymentsRecord, status: Status): PaymentsRecord {
  return { ...payment, status, cardToken: null };
}

const refundIfTaken: OnOrderCancelledHandler = ({ fact: { orderId }, state: { payment } }, d) => {
  if (payment?.status !== 'taken') return d.reject('nothing-to-refund');
  return d.accept({
    write: [d.write('payments', orderId, moved(payment, 'refunding'))],
    send: [d.send('RefundCharge', { orderId, chargeNumber: payment.chargeNumber })],
  });
};

export default {
  commands: {
    PayOrder({ input: { orderId, cardToken }, state: { order, payment } }, d) {
      if (order.status !== 'reserved') return d.reject('order-not-payable', { status: order.status });
      if (payment && !HOLDS_NO_MONEY.includes(payment.status)) {
        return d.reject('already-paying', { status: payment.status });
      }
      const chargeNumber = (payment?.chargeNumber ?? 0) + 1;
      return d.accept({
        write: [d.write('payments', orderId, { chargeNumber, amount: order.total, status: 'charging', cardToken })],
        send: [d.send('ChargeCard', { orderId, chargeNumber })],
      });
    },

    RecordCharge({ input: charge, state: { payment, order } }, d) {
      const { orderId } = charge;
      if (!payment || !isAt(payment, charge, 'charging')) return d.reject('charge-stale');
      // The read is checked, so an order that closes after this commit finds the payment taken, and refunds it.
      if (order?.status !== 'reserved') {
        return d.accept({
          write: [d.write('payments', orderId, moved(payment, 'refunding'))],
          send: [d.send('RefundCharge', charge)],
        });
      }
      return d.accept({
        write: [d.write('payments', orderId, moved(payment, 'taken'))],
        emit: [d.fact('PaymentTaken', { orderId, amount: payment.amount })],
      });
    },

    RecordDecline({ input: charge, state: { payment } }, d) {
      if (!payment || !isAt(payment, charge, 'charging')) return d.reject('charge-stale');
      return d.accept({
        write: [d.write('payments', charge.orderId, moved(payment, 'declined'))],
        emit: [d.fact('PaymentDeclined', { orderId: charge.orderId })],
      });
    },

    AbandonCharge({ input: charge, state: { payment } }, d) {
      if (!payment || !isAt(payment, charge, 'charging')) return d.reject('charge-stale');
      return d.accept({
        write: [d.write('payments', charge.orderId, { ...moved(payment, 'refunding'), unanswered: true })],
        send: [d.send('RefundCharge', charge)],
      });
    },

    RecordRefund({ input: charge, state: { payment } }, d) {
      if (!payment || !isAt(payment, charge, 'refunding')) return d.reject('charge-stale');
      return d.accept({
        write: [d.write('payments', charge.orderId, moved(payment, 'refunded'))],
        emit: [d.fact('PaymentRefunded', { orderId: charge.orderId, amount: payment.amount })],
      });
    },

    RecordVoid({ input: charge, state: { payment } }, d) {
      const { orderId } = charge;
      if (!payment || !isAt(payment, charge, 'refunding')) return d.reject('charge-stale');
      if (!payment.unanswered) {
        return d.accept({
          write: [d.write('payments', orderId, moved(payment, 'refund-stuck'))],
          emit: [d.fact('RefundStuck', { orderId, amount: payment.amount })],
        });
      }
      return d.accept({
        write: [d.write('payments', orderId, moved(payment, 'voided'))],
        emit: [d.fact('ChargeVoided', { orderId })],
      });
    },

    FlagRefund({ input: charge, state: { payment } }, d) {
      if (!payment || !isAt(payment, charge, 'refunding')) return d.reject('charge-stale');
      return d.accept({
        write: [d.write('payments', charge.orderId, moved(payment, 'refund-stuck'))],
        emit: [d.fact('RefundStuck', { orderId: charge.orderId, amount: payment.amount })],
      });
    },

    RetryRefund({ input: { orderId }, state: { payment } }, d) {
      if (payment?.status !== 'refund-stuck') return d.reject('refund-not-stuck');
      return d.accept({
        write: [d.write('payments', orderId, moved(payment, 'refunding'))],
        send: [d.send('RefundCharge', { orderId, chargeNumber: payment.chargeNumber })],
      });
    },
  },

  reactions: {
    OrderCancelled: refundIfTaken,
    OrderExpired: refundIfTaken,
  },

  queries: {
    StuckRefunds({ state: { page } }, d) {
      const items = page.items.map(({ amount }, at) => ({ orderId: page.keys[at] as string, amount }));
      return d.answer({ items, next: page.next });
    },
  },
} satisfies Handlers;
