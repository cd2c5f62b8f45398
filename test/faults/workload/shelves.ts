// A paged fan-out: each round stamps every item, a page in each transaction.
export const ITEMS = Array.from({ length: 20 }, (_, at) => `item${at}`);

export const shelves = {
  spec: `
capability: shelves
owns:
  items: { record: { rounds: [int] } }
emits:
  Stocked: { item: string }
sends:
  StampPage:
commands:
  Stock:
    access: public
    input: { items: [string] }
    examples: [{ name: stocks, input: { items: [a] }, expect: { emits: [Stocked] } }]
  Stamp:
    access: public
    input: { round: int }
    examples: [{ name: begins, input: { round: 1 }, expect: { sends: [StampPage] } }]
  StampPage:
    access: internal
    input: { round: int, after: string | null }
    reads:
      page: { view: stock, order: [item], after: input.after, limit: 4 }
      items: { from: items, key: state.page.items.*.item }
    sends: [StampPage]
    examples: [{ name: ends, input: { round: 1, after: null }, expect: { sends: [] } }]
views:
  stock:
    row: { item: string }
    key: item
    on:
      Stocked: { needs: { item: string }, key: fact.item }
queries:
  InStock:
    access: public
    input: { item: string }
    output: { inStock: boolean }
    reads: { row: { view: stock, key: input.item } }
`,
  handlers: {
    commands: {
      Stock: ({ input: { items } }, d) =>
        d.accept({
          write: items.map((item) => d.write('items', item, { rounds: [] })),
          emit: items.map((item) => d.fact('Stocked', { item })),
        }),
      Stamp: ({ input: { round } }, d) => d.accept({ send: [d.send('StampPage', { round, after: null })] }),
      StampPage: ({ input: { round }, state: { page, items } }, d) =>
        d.accept({
          write: page.items.map(({ item }) => d.write('items', item, { rounds: [...items[item].rounds, round] })),
          send: page.next ? [d.send('StampPage', { round, after: page.next })] : [],
        }),
    },
    views: { stock: { Stocked: ({ fact }) => fact } },
    queries: { InStock: ({ state }, d) => d.answer({ inStock: state.row !== null }) },
  },
};
