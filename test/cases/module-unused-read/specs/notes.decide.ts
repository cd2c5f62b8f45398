const look = (value) => value;

export default {
  queries: {
    Forgets: ({ state }, d) => d.answer(state.second),
    Unpacks(context, d) {
      const { second, forgotten } = context.state;
      return d.answer(second ?? forgotten);
    },
    PassesState: ({ state }, d) => d.answer(look(state)),
    PassesContext: (context, d) => d.answer(look(context)),
    Allowed: (_, d) => d.answer({}),
  },
};
