import type { Tasks } from '../generated/members/types.js';

export default {
  async SendReminder({ input, state, id, attempt, signal }, t) {
    signal.throwIfAborted();
    if (!state.member) return t.fail('no-member');
    if (attempt > 1 || id === state.member.email) return t.done();
    return t.done({ send: [t.send('Return', { loanId: input.loanId })] });
  },
} satisfies Tasks;
