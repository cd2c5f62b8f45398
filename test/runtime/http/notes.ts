// A small system for the tests of the handler, the client and the commands that serve and operate a project.
import { registryOf } from '../../support/registry.js';

export const NOTES_SHAPES = 'actor: { tenant: string }\n';

export const NOTES_SPEC = `capability: notes
owns:
  notes: { record: { text: string, owner: string } }
emits:
  NoteAdded: { noteId: string, text: string }
statuses: { note-exists: 409, closed: 503 }
commands:
  AddNote:
    access: user
    input: { noteId: string, text: string, extra?: json }
    output: { length: int }
    reads: { note: { from: notes, key: input.noteId } }
    rejects: [note-exists, rude, closed, constructor]
    examples:
      - { name: adds, input: { noteId: n1, text: hi }, expect: { emits: [NoteAdded] } }
      - { name: refuses, input: { noteId: n1, text: rude }, expect: { rejects: rude } }
  Ping: &plain
    access: public
    input: {}
    allow: [ATLAS009]
    examples: [{ name: accepts, input: {}, expect: { writes: [] } }]
  Purge: { <<: *plain, access: { roles: [admin] } }
  Sweep: { <<: *plain, access: internal }
views:
  texts:
    row: { noteId: string, text: string }
    key: noteId
    on:
      NoteAdded: { needs: { noteId: string, text: string }, key: fact.noteId }
queries:
  WhoAmI:
    access: public
    input: {}
    output: { actor: json }
`;

export const notesHandlers = {
  commands: {
    AddNote({ input: { noteId, text }, state, actor }, d) {
      if (text === 'crash') throw new Error('the inner workings');
      if (text === 'rude') return d.reject('rude');
      if (text === 'closed') return d.reject('closed', { until: 'Monday' });
      if (text === 'constructor') return d.reject('constructor');
      if (state.note) return d.reject('note-exists', { noteId });
      return d.accept({
        write: [d.write('notes', noteId, { text, owner: actor.id })],
        emit: [d.fact('NoteAdded', { noteId, text })],
        result: { length: text.length },
      });
    },
    Ping: (_, d) => d.accept({}),
    Purge: (_, d) => d.accept({}),
    Sweep: (_, d) => d.accept({}),
  },
  views: { texts: { NoteAdded: ({ fact }) => fact } },
  queries: { WhoAmI: ({ actor }, d) => d.answer({ actor }) },
};

export const notesRegistry = registryOf({ spec: NOTES_SPEC, handlers: notesHandlers });
