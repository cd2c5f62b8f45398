import type { Handlers } from '../generated/chores/types.js';

/** A handler may not look at a clock, so its time is given in rounds. */
export function toil(rounds: number): number {
  let sum = 0;
  for (let round = 0; round < rounds; round++) sum = (Math.imul(sum, 31) + round) | 0;
  return sum;
}

export default {
  commands: {
    Pile: ({ input: { chores, rounds } }, d) =>
      d.accept({ emit: chores.map((chore) => d.fact('Piled', { chore, rounds })) }),
    Call: ({ input }, d) => d.accept({ send: Array.from({ length: input.tasks }, () => d.send('Hang', {})) }),
  },
  reactions: {
    Piled: ({ fact }, d) => d.accept({ write: [d.write('chores', fact.chore, { sum: toil(fact.rounds) })] }),
  },
} satisfies Handlers;
