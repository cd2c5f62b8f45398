// Counters, and handlers that take as long as they are told to.
function toil(ms: number) {
  for (const end = performance.now() + ms; performance.now() < end; );
}

function count({ key, ms }, { counter }, d) {
  toil(ms);
  return d.accept({ write: [d.write('counters', key, { n: (counter?.n ?? 0) + 1 })] });
}

export const chores = {
  spec: `
capability: chores
owns:
  counters: { record: { n: int } }
emits:
  Piled: { key: string, ms: int }
commands:
  Count:
    access: public
    input: { key: string, ms: int }
    reads: { counter: { from: counters, key: input.key } }
    examples: [{ name: counts, input: { key: a, ms: 0 }, expect: { writes: [counters/a] } }]
  Pile:
    access: public
    input: { key: string, ms: int, facts: int }
    examples: [{ name: piles, input: { key: a, ms: 0, facts: 1 }, expect: { emits: [Piled] } }]
reactions:
  Piled:
    needs: { key: string, ms: int }
    reads: { counter: { from: counters, key: fact.key } }
queries:
  Counted:
    access: public
    input: { key: string, ms: int }
    output: { n: int }
    reads: { counter: { from: counters, key: input.key } }
`,
  handlers: {
    commands: {
      Count: ({ input, state }, d) => count(input, state, d),
      Pile: ({ input: { facts, ...fact } }, d) =>
        d.accept({ emit: Array.from({ length: facts }, () => d.fact('Piled', fact)) }),
    },
    reactions: { Piled: ({ fact, state }, d) => count(fact, state, d) },
    queries: {
      Counted({ input, state }, d) {
        toil(input.ms);
        return d.answer(state.counter ?? { n: 0 });
      },
    },
  },
};
