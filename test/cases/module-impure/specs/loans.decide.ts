import { isClosed } from './hours.js';

export default {
  commands: {
    async Borrow({ input }, d) {
      if (isClosed() || input.days > Number(process.env.LONGEST)) return d.reject('too-long');
      return d.accept({ write: [d.write('loans', input.loanId, { days: input.days })] });
    },
  },
};
