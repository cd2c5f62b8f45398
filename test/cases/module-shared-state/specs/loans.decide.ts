const NEW_LOAN = { days: 0 };
const RESERVED = /^staff-/g;
let lent = 0;

function extend(loan: { days: number }, days: number) {
  loan.days += days;
  return loan;
}

export default {
  commands: {
    Borrow({ input }, d) {
      if (RESERVED.test(input.loanId) || lent++ > 100) return d.reject('too-long');
      return d.accept({ write: [d.write('loans', input.loanId, extend(NEW_LOAN, input.days))] });
    },
  },
};
