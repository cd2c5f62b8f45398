import type { Tasks } from '../generated/receipts/types.js';
import { callProvider } from './provider/client.js';

export default {
  async SendReceipt({ input: { orderId, total }, state: { customer }, id, signal }, t) {
    if (!customer) return t.fail('no-address');
    const answer = await callProvider('receipts', { to: customer.email, orderId, total }, { id, signal });
    return answer === 'done' ? t.done({ send: [t.send('RecordReceipt', { orderId })] }) : t.fail('address-declined');
  },
} satisfies Tasks;
