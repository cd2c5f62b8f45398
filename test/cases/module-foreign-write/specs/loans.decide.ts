export default {
  commands: {
    Borrow({ input }, d) {
      if (input.days > 28) return d.reject('too-long');
      return d.accept({ write: [d.write('members', input.loanId, { days: input.days })] });
    },
  },
};
