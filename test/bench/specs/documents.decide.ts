import type { Handlers } from '../generated/documents/types.js';

export default {
  commands: {
    Open: ({ input }, d) => d.accept({ emit: input.documents.map((document) => d.fact('Opened', { document })) }),
  },
  reactions: {
    Opened: ({ fact, state }, d) =>
      d.accept({ write: [d.write('lengths', fact.document, { length: state.document?.text.length ?? 0 })] }),
  },
} satisfies Handlers;
