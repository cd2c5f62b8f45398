export default {
  queries: { Gret: (_, d) => d.answer({ text: 'Hello' }) },
};
