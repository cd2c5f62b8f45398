import type { Handlers } from '../generated/queues/types.js';

export default {
  commands: {
    Arrive: ({ input }, d) => d.accept({ emit: input.queues.map((queue) => d.fact('Arrived', { queue })) }),
  },
  reactions: {
    Arrived: ({ fact: { queue }, state }, d) =>
      d.accept({ write: [d.write('tickets', d.id(), { queue, number: (state.last.items[0]?.number ?? 0) + 1 })] }),
  },
} satisfies Handlers;
