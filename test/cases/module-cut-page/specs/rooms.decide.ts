export default {
  commands: {
    Book: ({ input, state }, d) =>
      state.all.items.some((other) => other.start < input.end && input.start < other.end)
        ? d.reject('overlap')
        : d.accept({ write: [d.write('slots', d.id(), input)] }),
  },
};
