import { expect, it } from 'vitest';
import { describePostgres } from '../support/postgres.js';
import { registryOf } from '../support/registry.js';
import { rig } from './support/rig.js';

const SCORES = `
capability: scores
owns: { scores: { record: { score: number }, indexes: [[score]] } }
emits: { Scored: { key: string, score: number } }
commands:
  Score:
    access: public
    input: { key: string, score: number }
    examples: [{ name: scores, input: { key: a, score: 1 }, expect: { emits: [Scored], writes: [scores/a] } }]
views:
  board: { row: { key: string, score: number }, key: key, indexes: [[score]], on: { Scored: { needs: { key: string, score: number }, key: fact.key } } }
queries:
  Records: &page
    access: public
    input: { after?: string }
    output: { items: [{ score: number }], next: string | null }
    reads: { page: { from: scores, order: [score], after: input.after, limit: 1 } }
  Rows: { <<: *page, reads: { page: { view: board, order: [score], after: input.after, limit: 1 } } }
`;

function scores() {
  const answer = ({ state }, d) => d.answer(state.page);
  const Score = ({ input }, d) =>
    d.accept({ write: [d.write('scores', input.key, { score: input.score })], emit: [d.fact('Scored', input)] });
  const handlers = {
    commands: { Score },
    views: { board: { Scored: ({ fact }) => fact } },
    queries: { Records: answer, Rows: answer },
  };
  return registryOf({ spec: SCORES, handlers });
}

describePostgres("the server's settings", () => {
  it.each(['Records', 'Rows'])('change no number and no page of %s', async (query) => {
    const { url, open } = rig();
    const settings = ['extra_float_digits=0', 'DateStyle=German', 'TimeZone=Asia/Kolkata', 'bytea_output=escape'];
    const options = encodeURIComponent(settings.map((setting) => `-c ${setting}`).join(' '));
    const runtime = await open({ registry: scores(), postgres: { url: `${url}&options=${options}` } });
    const given = [5e-324, 0.1, 0.3, 0.1 + 0.2, 1 / 3, 2 / 3, 1e21, 1.7976931348623157e308];
    for (const [at, score] of given.entries()) await runtime.run('Score', { key: `k${9 - at}`, score });
    const paged = [];
    for (let after: string | undefined; paged.length === 0 || (after && paged.length < 20); ) {
      const { result } = await runtime.query(query, { after }, { actor: null });
      paged.push(result.items[0].score);
      after = result.next ?? undefined;
    }
    expect(paged).toEqual(given);
  });
});

describePostgres('a sequence', () => {
  it('that a move left behind makes no version come again', async () => {
    const { open, query } = rig();
    const runtime = await open();
    const versions = new Set();
    for (const type of ['Put', 'Put', 'Remove', 'Put', 'Remove', 'Put']) {
      await query('ALTER SEQUENCE $$."atlas$versions" RESTART');
      await runtime.run(type);
      for (const { version } of await query('SELECT version FROM $$.cells')) versions.add(version);
    }
    expect(versions.size).toBe(4);
  });

  it('of the outbox is refused at start if it is cached', async () => {
    const { open, query } = rig();
    await open();
    await query('ALTER SEQUENCE $$."atlas$outbox_id_seq" CACHE 32');
    await expect(open()).rejects.toThrow(/reorder the log. Run: ALTER SEQUENCE .*outbox_id_seq" CACHE 1/);
  });
});
