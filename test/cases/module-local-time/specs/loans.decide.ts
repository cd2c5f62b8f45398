export default {
  commands: {
    Borrow({ input, now }, d) {
      const today = new Date(now);
      if (today.getHours() > 17 || today > new Date(2030, 0, 1)) {
        return d.reject('too-long', { days: input.days.toLocaleString(), on: today.toLocaleDateString('en') });
      }
      return d.accept({ write: [d.write('loans', input.loanId, { days: input.days })] });
    },
  },
};
