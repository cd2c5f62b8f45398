// The system whose databases are kept beside this file. They were written by released code, so it must stay as it is.
import { registryOf } from '../../support/registry.js';

const SPEC = `
capability: notes
owns:
  notes: { record: { text: string, marks: [string] }, indexes: [[text]] }
emits: { Noted: { key: string } }
sends: { Mark: , Post: }
commands:
  Note:
    access: user
    input: { key: string }
    output: { text: string }
    emits: [Noted]
    sends: [Post]
    schedules: [Mark]
    examples: [{ name: notes, input: { key: a }, expect: { writes: [notes/a] } }]
  Mark:
    access: internal
    input: { key: string, mark: string }
    reads: { note: { from: notes, key: input.key } }
    examples: [{ name: marks, input: { key: a, mark: b }, expect: { writes: [notes/a] } }]
reactions:
  Noted:
    needs: { key: string }
    reads: { note: { from: notes, key: fact.key } }
    examples: [{ name: marks, fact: { key: a }, expect: { writes: [notes/a] } }]
tasks:
  Post: { input: { key: string } }
views:
  keys: { row: { key: string }, key: key, on: { Noted: { needs: { key: string }, key: fact.key } } }
queries:
  Keys:
    access: user
    input: { after?: string }
    output: { items: [{ key: string }], next: string | null }
    reads: { page: { view: keys, after: input.after, limit: 2 } }
`;

/** While it is `troubled`, its task fails, and so does its reaction to the key `dead`. */
export function notes(troubled: boolean, edit = (spec: string) => spec) {
  const mark = (key, note, word, d) =>
    d.accept({ write: [d.write('notes', key, { ...note, marks: [...note.marks, word] })] });
  const Note = ({ input: { key } }, d) =>
    d.accept({
      write: [d.write('notes', key, { text: `${key} 😀`, marks: [] })],
      emit: [d.fact('Noted', { key })],
      send: [d.send('Post', { key })],
      schedule: [d.schedule('Mark', { key, mark: 'timer' }, '2026-03-02T09:00:00Z')],
      result: { text: key },
    });
  function Noted({ fact: { key }, state }, d) {
    if (troubled && key === 'dead') throw new Error('not today');
    return mark(key, state.note, 'reaction', d);
  }
  function Post({ input: { key } }, t) {
    if (troubled) throw new Error('not today');
    return t.done({ send: [t.send('Mark', { key, mark: 'task' })] });
  }
  const handlers = {
    commands: { Note, Mark: ({ input, state }, d) => mark(input.key, state.note, input.mark, d) },
    reactions: { Noted },
    views: { keys: { Noted: ({ fact }) => fact } },
    queries: { Keys: ({ state }, d) => d.answer(state.page) },
  };
  return registryOf({ spec: edit(SPEC), handlers, tasks: { Post } });
}
