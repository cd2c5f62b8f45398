import type { Handlers } from '../generated/loans/types.js';

export default {
  queries: { Loans: ({ state }, d) => d.answer({ count: state.page.items.length }) },
} satisfies Handlers;
