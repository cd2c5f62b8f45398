import { time } from 'atlas-spec/runtime';
import type { Handlers } from '../generated/loans/types.js';

export default {
  commands: {
    Borrow({ input, state, actor, now }, d) {
      if (state.existing) return d.reject('loan-exists', { loanId: input.loanId });
      if (state.member?.blocked !== false) return d.reject('member-blocked');
      const { loanId, copyId } = input;
      const dueAt = time.add(now, input.days * 86_400_000);
      return d.accept({
        write: [d.write('loans', loanId, { copyId, memberId: actor.id, status: 'open', dueAt, gen: 1 })],
        emit: [d.fact('CopyLent', { loanId, copyId, memberId: actor.id, dueAt })],
        schedule: [d.schedule('MarkOverdue', { loanId, gen: 1 }, dueAt)],
        result: { dueAt },
      });
    },
    MarkOverdue({ input: { loanId, gen }, state: { loan } }, d) {
      if (loan?.status !== 'open' || loan.gen !== gen) return d.reject('timer-stale');
      const notice = { loanId, memberId: loan.memberId };
      return d.accept({
        write: [d.write('loans', loanId, { ...loan, status: 'overdue' })],
        emit: [d.fact('LoanOverdue', notice)],
        send: [d.send('SendReminder', notice)],
      });
    },
  },
  reactions: {
    CopyReturned({ fact, state: { loan } }, d) {
      if (!loan) return d.reject('loan-not-found', { loanId: fact.loanId });
      return d.accept({ write: [d.write('loans', fact.loanId, { ...loan, status: 'returned' })] });
    },
  },
  views: {
    loans: {
      CopyLent: ({ fact }) => ({ ...fact, late: false }),
      LoanOverdue: ({ row }) => row && { ...row, late: true }, // null in: no row yet; null out: delete it
    },
  },
  queries: {
    MyLoans: ({ state }, d) => d.answer({ items: state.page.items, next: state.page.next }),
  },
} satisfies Handlers;
