import type { Handlers } from '../generated/rooms/types.js';

export default {
  commands: {
    Book({ input, state }, d) {
      const [next] = state.next.items;
      if (next && next.starts < input.ends) return d.reject('slot-taken');
      return d.accept({ write: [d.write('bookings', d.id(), input)] });
    },
  },
} satisfies Handlers;
