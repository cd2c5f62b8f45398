export default {
  commands: {
    Borrow({ input }, d) {
      if (input.days > 28) return d.reject('too-long');
      if (input.days < 0) return d.reject('NegativeDays');
      if (input.days === 0) return d.reject('zero-days');
      if (input.days === 13) return d.reject('forbidden');
      return d.accept({ write: [d.write('loans', input.loanId, { days: input.days })] });
    },
  },
};
