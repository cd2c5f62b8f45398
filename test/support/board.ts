// Cards in lanes, with a live query for each way to read them.
import { registryOf } from './registry.js';

const SPEC = `
capability: board
fixtures:
  command: &command
    access: public
    overwrites: [cards]
    input: { key: string, lane: { $type: string, $default: todo }, text: { $type: string, $default: '' } }
    examples: [{ name: runs, input: { key: a }, expect: { writes: [] } }]
  query: &query { access: public, live: true, input: { key: { $type: string, $default: '' } }, output: { found: json } }
owns:
  cards: { record: { lane: string, text: string }, indexes: [[lane]] }
  drafts: { record: { text: string } }
emits: { Posted: { key: string, lane: string, text: string } }
commands:
  Put: { <<: *command, reads: { card: { from: cards, key: input.key } } }
  Overwrite: *command
  Remove: *command
  Draft: { <<: *command, overwrites: [drafts] }
  Post: { <<: *command, emits: [Posted] }
views:
  posts:
    row: { key: string, lane: string, text: string }
    key: key
    indexes: [[lane]]
    on: { Posted: { needs: { key: string, lane: string, text: string }, key: fact.key } }
queries:
  Card: { <<: *query, reads: { found: { from: cards, key: input.key, or: no-card } } }
  Linked: { <<: *query, reads: { first: { from: cards, key: input.key }, found: { from: cards, key: state.first.text } } }
  Lane: { <<: *query, reads: { found: { from: cards, where: { lane: input.key }, limit: 100 } } }
  Cards: { <<: *query, reads: { found: { from: cards, limit: 100 } } }
  Posts: &posts { <<: *query, reads: { found: { view: posts, where: { lane: input.key }, limit: 100 } } }
  PostsAsTheyStand: { <<: *posts, fresh: false }
  OnePost: { <<: *query, reads: { found: { view: posts, key: input.key } } }
  Own: { <<: *query, access: user, reads: { found: { from: cards, key: actor.id } } }
  Time: *query
  Still: { <<: *query, live: false, reads: { found: { from: drafts, key: input.key } } }
`;

const put = ({ input: { key, lane, text } }, d) => d.accept({ write: [d.write('cards', key, { lane, text })] });
const texts = ({ state: { found } }, d) =>
  d.answer({ found: found?.items?.map(({ text }) => text) ?? found?.text ?? null });

/** Each query answers with the text of what it found, or a list of those. */
export function board({ edit = (spec: string) => spec, queries = {}, Posted = ({ fact }) => fact } = {}) {
  const spec = edit(SPEC);
  const names = [...spec.split('\nqueries:')[1].matchAll(/^ {2}(\w+):/gm)].map(([, name]) => name);
  const handlers = {
    commands: {
      Put: put,
      Overwrite: put,
      Remove: ({ input }, d) => d.accept({ remove: [d.remove('cards', input.key)] }),
      Draft: ({ input: { key, text } }, d) => d.accept({ write: [d.write('drafts', key, { text })] }),
      Post: ({ input: { key, lane, text } }, d) => d.accept({ emit: [d.fact('Posted', { key, lane, text })] }),
    },
    views: { posts: { Posted } },
    queries: {
      ...Object.fromEntries(names.map((name) => [name, texts])),
      Time: ({ now }, d) => d.answer({ found: now }),
      ...queries,
    },
  };
  return registryOf({ spec, handlers });
}
