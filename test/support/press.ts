// A publisher whose queries are SQL. Each test brings its own reads.
import { registryOf } from './registry.js';

export interface Press {
  /** By query: what stands under its one read, `found`, beside `sql`. */
  queries: Record<
    string,
    { sql: string; row: string; tables?: string; input?: string; limit?: string | number; access?: string }
  >;
  tenancy?: string;
  /** In version 2 an article's `words` has become its `length`. */
  version?: number;
  /** Whether the users are every tenant's. */
  globalUsers?: boolean;
}

const USER = `{ name: string, password: { $type: string, $sensitive: true }, home: { city: string, street: string }, roles?: [string] }`;

/** An article that the view cannot project. */
export const UNPROJECTABLE = 'unprojectable';

export function press({ queries, tenancy, version = 1, globalUsers = false }: Press) {
  const article = (size: string) =>
    `{ title: string, authorId: string, ${size}: int, score?: number, tags: { $type: [string], $default: [] } }`;
  const size = version === 1 ? 'words' : 'length';
  const asked = Object.entries(queries).map(
    ([name, { sql, row, tables = 'articles: ', input = '', limit = 100, access = 'public' }]) => {
      const names = new Set([...sql.matchAll(/(?<!:):(\w+)/g)].map(([, parameter]) => parameter));
      return `
  ${name}:
    access: ${access}
    input: { ${input} }
    output: { items: [${row}], more: boolean }
    reads:
      found:
        sql: ${JSON.stringify(sql)}
        tables: { ${tables} }
        with: { ${[...names].map((parameter) => `${parameter}: input.${parameter}`).join(', ')} }
        row: ${row}
        limit: ${limit}`;
    },
  );
  const write = ({ input: { id, ...value } }, d) =>
    d.accept({
      write: [d.write('articles', id, value)],
      emit: [d.fact('Written', { id, title: value.title, size: value[size] })],
    });
  return registryOf(
    ...(tenancy ? [{ file: 'system.shapes.yaml', spec: tenancy }] : []),
    {
      spec: `
capability: people
${globalUsers ? 'scope: global' : ''}
owns:
  users: { record: ${USER} }
commands:
  Join:
    access: public
    input: { id: string, user: ${USER} }
    overwrites: [users]
    examples: [{ name: joins, input: { id: a, user: { name: a, password: b, home: { city: c, street: d } } }, expect: { writes: [users/a] } }]`,
      handlers: {
        commands: { Join: ({ input: { id, user } }, d) => d.accept({ write: [d.write('users', id, user)] }) },
      },
    },
    {
      spec: `
capability: press
owns:
  articles:
    record: ${article(size)}
    indexes: [[authorId, ${size} desc], [${size}], [score], [tags.*]]
${version === 1 ? '' : `upgrades:\n  articles: [{ from: ${article('words')} }]`}
emits:
  Written: { id: string, title: string, size: int }
commands:
  Write:
    access: public
    input: ${article(size).replace('{', '{ id: string,')}
    emits: [Written]
    overwrites: [articles]
    examples: [{ name: writes, input: { id: a, title: a, authorId: a, ${size}: 1 }, expect: { writes: [articles/a] } }]
views:
  headlines:
    row: { id: string, title: string, size: int, words: [string] }
    key: id
    indexes: [[size], [words.*]]
    on:
      Written: { key: fact.id, needs: { id: string, title: string, size: int } }
queries:${asked.join('')}`,
      handlers: {
        commands: { Write: write },
        views: {
          headlines: {
            Written({ fact: { id, title, size } }) {
              if (title === UNPROJECTABLE) throw new Error('no headline');
              return { id, title, size, words: title.split(' ') };
            },
          },
        },
        queries: Object.fromEntries(
          Object.keys(queries).map((name) => [name, ({ state }, d) => d.answer(state.found)]),
        ),
        upgrades: { articles: [({ words, ...rest }) => ({ ...rest, length: words })] },
      },
    },
  );
}
