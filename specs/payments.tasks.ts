import { key } from 'atlas-spec/runtime';
import type { Charge, Tasks } from '../generated/payments/types.js';
import { callProvider } from './provider/client.js';

/** The shop's own name for a charge, so that it can refund one whose answer it never saw. */
function referenceOf({ orderId, chargeNumber }: Charge): string {
  return key(orderId, chargeNumber);
}

export default {
  async ChargeCard({ input: charge, state: { payment }, id, signal }, t) {
    if (payment?.status !== 'charging' || payment.chargeNumber !== charge.chargeNumber) return t.done();
    const request = { reference: referenceOf(charge), amount: payment.amount, cardToken: payment.cardToken };
    const answer = await callProvider('charges', request, { id, signal });
    return t.done({ send: [answer === 'done' ? t.send('RecordCharge', charge) : t.send('RecordDecline', charge)] });
  },

  async RefundCharge({ input: charge, id, signal }, t) {
    const answer = await callProvider('refunds', { reference: referenceOf(charge) }, { id, signal });
    if (answer === 'declined') return t.fail('refund-declined');
    return t.done({ send: [answer === 'done' ? t.send('RecordRefund', charge) : t.send('RecordVoid', charge)] });
  },
} satisfies Tasks;
