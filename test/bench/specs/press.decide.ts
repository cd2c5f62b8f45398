import type { Handlers } from '../generated/press/types.js';

export default {
  queries: {
    ArticlesBy: ({ state }, d) => d.answer(state.found),
    TopAuthors: ({ state }, d) => d.answer(state.found),
  },
} satisfies Handlers;
