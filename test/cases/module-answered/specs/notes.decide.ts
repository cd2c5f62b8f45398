export default {
  queries: {
    Search: ({ state }, d) => d.answer(state.page.keys),
  },
};
