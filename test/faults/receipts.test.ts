import { expect, it } from 'vitest';
import { describePostgres } from '../support/postgres.js';
import { MOMENTS } from './support/proxy.js';
import { rig } from './support/rig.js';

describePostgres('a retry with the same id', () => {
  it('gets the first answer while the first is still committing', async () => {
    const { open, overlap } = rig();
    const [one, two] = [await open(), await open()];
    const [first, retry] = await overlap(
      () => one.run('Add', { text: 'slow' }, 'id'),
      () => two.run('Add', { text: 'slow' }, 'id'),
    );
    expect(retry).toEqual(first);
    expect(await one.n('a')).toBe(1);
  });

  it('is not rejected for what the first did between its two reads', async () => {
    const { open } = rig();
    const [one, two] = [await open(), await open()];
    await one.run('Put', { text: 'b' });
    // By now the retry has found no receipt.
    const paused = two.pause('load', /"key":"b"/);
    const retry = two.run('Follow', {}, 'id');
    const resume = await paused;
    const first = await one.run('Follow', {}, 'id');
    resume();
    expect(first.ok).toBe(true);
    expect(await retry).toEqual(first);
  });

  it('and another input is a mismatch, also while the first is still committing', async () => {
    const { open, overlap } = rig();
    const [one, two] = [await open(), await open()];
    const outcomes = await overlap(
      () => one.run('Add', { text: 'slow' }, 'id'),
      () => two.run('Add', { key: 'b' }, 'id'),
    );
    expect(outcomes).toMatchObject([{ ok: true }, { code: 'idempotency-mismatch' }]);
    expect(await one.n('b')).toBeUndefined();
  });

  it.each(MOMENTS)('takes effect once after a cut %s the commit', async (moment) => {
    const { open, proxy } = rig();
    const wire = await proxy();
    const one = await open({ postgres: { url: wire.url } });
    const [lost] = await Promise.all([one.run('Add', {}, 'id'), wire.cut(moment, /Changed/)]);
    expect(lost).toMatchObject({ code: 'store-failed' });
    expect(await one.run('Add', {}, 'id')).toMatchObject({ result: { n: 1 } });
    await one.drain();
    expect(await one.said()).toEqual(['a=1']);
  });

  it('takes effect once when the first commit arrives after it', async () => {
    const { open, proxy } = rig();
    const wire = await proxy();
    const one = await open({ postgres: { url: wire.url } });
    const [lost, arrive] = await Promise.all([one.run('Order', { text: 'x' }, 'id'), wire.delay(/digests/)]);
    expect(lost).toMatchObject({ code: 'store-failed' });
    expect(await one.run('Order', { text: 'x' }, 'id')).toMatchObject({ ok: true });
    await arrive();
    await one.drain();
    expect(await one.said()).toEqual(['did x']);
  });
});
