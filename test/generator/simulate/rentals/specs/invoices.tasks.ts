const url = new URL(process.env.A_SETTING_THAT_NOBODY_HAS);

export default {
  async File({ input: { invoiceId }, state: { invoice } }, t) {
    if (!invoice) return t.done();
    const reference = await (await fetch(url)).text();
    return t.done({ send: [t.send('RecordFiled', { invoiceId, days: invoice.days, channel: 'mail', reference })] });
  },
};
