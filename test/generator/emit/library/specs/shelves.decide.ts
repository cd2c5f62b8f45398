// Code as people write it. All of it must compile without a cast.
import type { FactEffect, Rejecter } from 'atlas-spec/runtime';
import type { ClearHandler, Handlers, Line, Section, ShelvesRecord } from '../generated/shelves/types.js';

const NO_LINES: readonly Line[] = [];
const ROOT: Section = { title: 'All', parts: [{ title: 'Poetry', parts: [] }] };
const SUPPLIER = { name: 'Books & Co' };

interface Place {
  readonly room: string;
  readonly spot: { readonly row: number } | null;
}
const HALL: Place = { room: 'hall', spot: null };

const full = (d: Rejecter<'shelf-full'>, shelf: ShelvesRecord) => d.reject('shelf-full', { shelf, note: shelf.note });

const Clear: ClearHandler = ({ input, state }, d) => {
  if (!state.shelf && Object.keys(state.neighbours).length > 1) return d.accept();
  const emit: FactEffect[] = [];
  emit.push(d.fact('ShelfCleared', input));
  return d.accept({ remove: [d.remove('shelves', input.shelfId)], emit });
};

export default {
  commands: {
    Fill({ input, state: { shelf, neighbours }, actor }, d) {
      const { shelfId, lines, paid, note } = input;
      lines.sort((a, b) => a.quantity - b.quantity);
      const skus = lines.map(({ sku }) => sku);
      if (shelf && shelf.lines.length > 9) return full(d, shelf);
      if (shelf) {
        const moved = Object.entries(neighbours).flatMap(([key, other]) =>
          other ? [d.write('shelves', key, { ...other, lines: NO_LINES })] : [],
        );
        return d.accept({
          write: [d.write('shelves', shelfId, { ...shelf, lines: [...shelf.lines, ...lines] }), ...moved],
          emit: lines.length > 0 ? [d.fact('ShelfFilled', { shelfId, lines })] : undefined,
          result: { ...shelf, skus, status: 'known' },
        });
      }
      const write = d.write('shelves', shelfId, {
        label: actor.branch ?? d.id(),
        note,
        ...(skus.length > 5 && { note: 'crowded' }),
        lines: [{ sku: 'sign' }, ...lines],
        place: skus.length > 0 ? { room: 'a', spot: { row: 1 } } : HALL,
        sections: [ROOT],
        paid: paid.kind === 'card' ? { kind: 'card', last4: paid.last4 } : paid,
        counts: Object.fromEntries(lines.map(({ sku, quantity }) => [sku, { copies: quantity }])),
        extra: { anything: [1, 'two', null, { input }] },
        supplier: SUPPLIER,
      });
      return d.accept({ write: [write], result: { skus, status: 'new', internal: true } });
    },
    Clear,
  },
  queries: {
    Shelves: ({ state }, d) => d.answer(state.page),
  },
  keys: {
    nearby: ({ shelfId }, { actor }) => [`${shelfId}-left`, actor.branch, 7, null],
    firstFree: (_input, { state }) => Object.keys(state.neighbours).find((key) => !state.neighbours[key]) ?? null,
  },
} satisfies Handlers;
