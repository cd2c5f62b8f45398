// Single moments of a release, each forced. release.test.ts goes through a whole one under load.
import { expect, it, onTestFinished, vi } from 'vitest';
import { describePostgres } from '../support/postgres.js';
import type { Variant } from './support/lab.js';
import { rig } from './support/rig.js';

const NO_REACTION: Variant = { edits: [[/^reactions:[^$]*/gm, '']] };
const NARROW_FACT: Variant = { edits: [['Changed: { key: string, n: int,', 'Changed: { key: string, n: int(0..9),']] };

describePostgres('an old process beside a new one', () => {
  it('leaves a fact to the new reaction, which starts from its deploy', async () => {
    const { open } = rig();
    const old = await open(NO_REACTION);
    await old.run('Add');
    const fresh = await open();
    await old.run('Add');
    await old.drain();
    await old.stop();
    await fresh.drain();
    expect(await fresh.said()).toEqual(['a=2']);
  });

  it('does not take the new one for dead after an outage that silenced both', async () => {
    // No heartbeat may undo the outage that the test makes up.
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
    onTestFinished(() => void vi.useRealTimers());
    const { open, query } = rig();
    const [old, fresh] = [await open(NO_REACTION), await open()];
    await fresh.run('Add');
    await query(`UPDATE $$."atlas$processes"
      SET value = jsonb_set(value, '{seenAt}', to_jsonb((value -> 'seenAt')::bigint - 600000))`);
    await old.drain();
    await old.stop();
    await fresh.drain();
    expect(await fresh.said()).toEqual(['a=1']);
  });

  it('does not drop from a shared view a fact that only the new one can read', async () => {
    const { open } = rig();
    const [old, fresh] = [await open(NARROW_FACT), await open()];
    await fresh.run('Put', { n: 10 });
    expect(await old.ask('Latest')).toMatchObject({ code: 'record-unreadable' });
    for (const runtime of [fresh, old])
      expect(await runtime.ask('Latest')).toMatchObject({ result: { rows: [{ key: 'a' }] } });
    expect(await fresh.deadLetters.list()).toEqual([]);
  });

  it('leaves alone a task that only the new one has', async () => {
    const { open } = rig();
    const old = await open({
      edits: [['Work', 'Labour']],
    });
    const fresh = await open();
    await fresh.run('Order', { text: 'x' });
    const paused = fresh.pause('commit', /"attempts":1/);
    const draining = fresh.drain();
    const claim = await paused;
    await old.part().tasks.startDue(expect.unreachable);
    await Promise.all(old.part().tasks.running.values());
    claim();
    await draining;
    expect([await fresh.said(), await fresh.deadLetters.list()]).toEqual([['did x'], []]);
  });

  it('overwrites no record with a field that it does not know, read or unread', async () => {
    const { open } = rig();
    const [old, fresh] = [await open({ edits: [['secret?: sensitive string, extra', 'extra']] }), await open()];
    await fresh.run('Add', { secret: 'kept' });
    for (const type of ['Add', 'Put', 'Remove'])
      expect(await old.run(type)).toMatchObject({ code: 'record-unreadable' });
    expect(await fresh.read('cells', 'a')).toMatchObject({ n: 1, secret: 'kept' });
  });
});
