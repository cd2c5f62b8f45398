export default {
  commands: {
    // It throws unless the task's news is plausible.
    RecordFiled({ input: { invoiceId, days, channel }, state: { invoice } }, d) {
      if (days !== invoice.days || channel !== 'mail') throw new Error('no task would say that');
      return d.accept({ write: [d.write('invoices', invoiceId, { ...invoice, status: 'filed' })] });
    },
    Dispute({ input: { invoiceId }, state: { invoice } }, d) {
      if (invoice?.status !== 'filed') return d.reject('not-filed');
      return d.accept({ write: [d.write('invoices', invoiceId, { ...invoice, status: 'disputed' })] });
    },
  },
  reactions: {
    Closed({ fact }, d) {
      const invoiceId = d.id();
      return d.accept({
        write: [d.write('invoices', invoiceId, { ...fact, status: 'new' })],
        emit: [d.fact('Invoiced', { invoiceId })],
        send: [d.send('File', { invoiceId })],
      });
    },
  },
};
