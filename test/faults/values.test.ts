// Values that drivers, JSON or PostgreSQL itself would quietly change or give away.
import { expect, it } from 'vitest';
import { embedded } from '../../runtime/index.js';
import { describePostgres } from '../support/postgres.js';
import { rig } from './support/rig.js';

describePostgres('a value', () => {
  it.each(['pg', 'PGlite'])('comes back the same through %s', async (driver) => {
    const extra = JSON.parse('[[1, "two"], {"__proto__": [3], "constructor": null, "toString": "x"}]');
    const Put = ({ input: { key, n } }, d) =>
      d.accept({
        write: [d.write('cells', key, { n, extra })],
        emit: [d.fact('Changed', { key, n, text: '' })],
      });
    const latest = ({ fact: { key } }) => ({ key, text: '', changes: Number.MAX_SAFE_INTEGER });
    const one = await rig().open({ handlers: { Put, latest }, ...(driver === 'PGlite' && { store: embedded() }) });
    // In the order of code points, which is neither a dictionary's nor JavaScript's.
    const keys = ['B', '__proto__', 'a', 'constructor', 'toString', '\ufffd', '😀'];
    for (const key of keys.toReversed()) await one.run('Put', { key, n: -Number.MAX_SAFE_INTEGER });
    expect(await one.run('Put', { key: '\ud800' })).toMatchObject({ code: 'store-rejected' });
    for (const key of keys)
      expect(JSON.stringify(await one.read('cells', key))).toMatch(
        /^\{"n":-9007199254740991,"extra":\[\[1,"two"\],\{.*"__proto__":\[3\]/,
      );
    expect(await one.ask('Latest')).toMatchObject({
      result: { rows: keys.map((key) => ({ key, changes: Number.MAX_SAFE_INTEGER })) },
    });
  });

  it("is not echoed from PostgreSQL's detail and where into outcomes, traces or logs", async () => {
    const { open, query } = rig();
    const one = await open();
    await one.run('Add', { text: 'MARKER' });
    await query(`ALTER TABLE $$.cells ADD CHECK (key = '$$/a'); ALTER TABLE $$.said ADD CHECK (key = '')`);
    const outcome = await one.run('Add', { key: 'b', text: 'MARKER', secret: 'SECRET' }, 'id');
    await one.start();
    await expect.poll(() => one.logs, { timeout: 60_000 }).not.toEqual([]);
    for (const told of [outcome, one.traces, one.logs]) {
      expect(JSON.stringify(told)).toContain('violates check constraint');
      expect(JSON.stringify(told)).not.toMatch(/MARKER|SECRET|a=1/);
    }
  });

  it('that is sensitive is stored in its record and nowhere else', async () => {
    const { open, query, home } = rig();
    const Put = ({ input }) => {
      throw new Error(`cannot put ${input.secret}`);
    };
    const one = await open({ handlers: { Put } });
    const outcomes = [
      await one.run('Everything', { secret: 'SECRET' }, 'id'),
      await one.run('Put', { secret: 'SECRET' }),
    ];
    await one.drain();
    expect(outcomes).toMatchObject([{ ok: true }, { code: 'decide-failed' }]);
    expect(JSON.stringify(one.traces)).toContain('cannot put');
    expect(JSON.stringify([outcomes, one.traces, one.logs])).not.toContain('SECRET');
    const holding = await query(
      `SELECT tablename FROM pg_tables WHERE schemaname = $1
       AND query_to_xml(format('TABLE %I.%I', schemaname, tablename), true, false, '')::text LIKE '%SECRET%'`,
      [home],
    );
    expect(holding).toEqual([{ tablename: 'cells' }]);
  });
});
