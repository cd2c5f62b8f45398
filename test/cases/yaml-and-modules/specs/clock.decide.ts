export default {
  queries: { GetTheTime: (_, d) => d.answer({ ms: Date.now() }) },
};
