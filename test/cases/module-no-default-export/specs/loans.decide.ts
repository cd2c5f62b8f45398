export const handlers = {
  commands: {
    Borrow({ input }, d) {
      if (input.days > 28) return d.reject('too-long');
      return d.accept({ write: [d.write('loans', input.loanId, { days: input.days })] });
    },
  },
};
