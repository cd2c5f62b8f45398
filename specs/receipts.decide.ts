import type { Handlers } from '../generated/receipts/types.js';

export default {
  reactions: {
    OrderPaid: ({ fact }, d) => d.accept({ send: [d.send('SendReceipt', fact)] }),
  },

  commands: {
    RecordReceipt({ input: { orderId }, now }, d) {
      return d.accept({ write: [d.write('receipts', orderId, { status: 'sent', at: now })] });
    },

    GiveUpReceipt({ input: { orderId }, now }, d) {
      return d.accept({
        write: [d.write('receipts', orderId, { status: 'undeliverable', at: now })],
        emit: [d.fact('ReceiptUndeliverable', { orderId })],
      });
    },
  },
} satisfies Handlers;
