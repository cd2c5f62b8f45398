import type { Handlers } from '../generated/archive/types.js';

export default {
  commands: {
    File: ({ input: { files, reviewAt } }, d) =>
      d.accept({
        write: files.map((file) => d.write('files', file, { shelf: 'a' })),
        emit: files.map((file) => d.fact('Filed', { file, shelf: 'a' })),
        schedule: files.map((file) => d.schedule('Review', { file }, reviewAt)),
      }),
    Review: (_context, d) => d.accept(),
    MoveShelf: ({ input, state: { page, files } }, d) =>
      d.accept({
        write: Object.keys(files).map((file) => d.write('files', file, { shelf: input.to })),
        send: page.next ? [d.send('MoveShelf', { ...input, after: page.next })] : [],
      }),
  },
  views: { files: { Filed: ({ fact }) => fact } },
  queries: { Locate: ({ state }, d) => d.answer({ shelf: state.row?.shelf ?? null }) },
} satisfies Handlers;
