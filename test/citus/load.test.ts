import { expect, it, onTestFinished } from 'vitest';
import { postgres } from '../../runtime/index.js';
import { range, until } from '../faults/support/until.js';
import { Callers } from '../faults/workload/callers.js';
import { check, NOTHING_WRONG } from '../faults/workload/checker.js';
import { settle } from '../faults/workload/evidence.js';
import { Fleet } from '../faults/workload/fleet.js';
import { open } from '../runtime/conformance/harness.js';
import { openFirms } from '../runtime/conformance/tenants.js';
import { rooms } from '../support/rooms.js';
import { citusUrl, describeCitus, dropAfterwards, moveAway, onCitus, placeOf } from './cluster.js';

describeCitus('races and moves under load on Citus', () => {
  it('let one of the rivals in three runtimes have each slot and each unique value', async () => {
    const schema = dropAfterwards();
    const processes = range(3).map(() => open(postgres({ url: citusUrl, schema }), rooms()).runtime);
    for (const runtime of processes) await runtime.migrate();
    async function race(type: string, input: (rival: number) => object) {
      const outcomes = await Promise.all(processes.map((one, at) => one.dispatch(type, input(at), { actor: null })));
      return outcomes.map((outcome) => (outcome.ok ? 'ok' : outcome.code)).sort();
    }
    for (const round of range(20)) {
      // Races that run at once share their batches, so commits have many changes.
      const races = range(5).flatMap((lane) => {
        const from = round * 5 + lane;
        return [
          race('Book', (rival) => ({ key: `${from}-${rival}`, room: `room${lane}`, from, to: from + 1 })),
          race('SetUsers', (rival) => ({ users: { [`${from}-${rival}`]: { email: `${from}` } } })),
        ];
      });
      expect(await Promise.all(races)).toEqual(
        range(5).flatMap(() => [
          ['ok', 'taken', 'taken'],
          ['email-taken', 'email-taken', 'ok'],
        ]),
      );
    }
  });

  it('lose, double and reorder nothing while the schema moves twice and a process is killed', async () => {
    const settings = { url: citusUrl, schema: dropAfterwards(), release: 1, timeoutMs: 10_000 };
    const fleet = new Fleet();
    onTestFinished(() => fleet.close());
    await Promise.all(range(3).map(() => fleet.add(settings)));
    const callers = new Callers(fleet, 1);
    await callers.start(24, 50_000);
    const nodes = [];
    for (const _ of range(2)) {
      await callers.progress(200);
      await moveAway(settings.schema);
      nodes.push((await placeOf(settings.schema)).node);
    }
    await fleet.serving[0].child.kill();
    await callers.progress(200);
    await callers.stop();
    const { findings, deadLetters } = await settle(settings, { longestMs: 400_000 });
    expect([check(callers.histories, findings), deadLetters, fleet.crashes]).toEqual([NOTHING_WRONG, [], []]);
    expect(nodes[0]).not.toBe(nodes[1]);
  });

  it('serve tenants in 8 partitions, and deliver to a global capability and back while schemas move', async () => {
    const schema = dropAfterwards();
    const processes = range(2).map(() =>
      openFirms(postgres({ url: citusUrl, schema, partitions: 8 }), undefined, { clock: Date.now }),
    );
    for (const { runtime } of processes) await runtime.start();
    const [{ as, found, runtime }] = processes;
    const tenants = range(24).map((at) => `firm${at}`);
    await as(undefined).run('Price', { cents: 5 });
    await Promise.all(tenants.map(found));
    const places = await Promise.all(range(8).map((at) => placeOf(at ? `${schema}$p${at}` : schema)));
    expect(new Set(places.map(({ node }) => node)).size).toBeGreaterThan(1);
    for (const at of range(7)) expect(await onCitus(`SELECT FROM "${schema}$p${at + 1}".staff`)).not.toEqual([]);

    let isMoving = true;
    async function work(tenant: string) {
      const sizes: number[] = [];
      for (let size = 100; size < 103 || (isMoving && size < 130); size++) {
        const firm = processes[size % 2].as(tenant);
        for (const [type, input] of [
          ['Note', { key: 'a', size }],
          ['Buy', {}],
        ] as const) {
          await until(`${type} is accepted`, async () => {
            const { ok, code = 'ok' } = await firm.run(type, input, `${type}${size}`);
            expect(['ok', 'unavailable', 'conflict', 'store-failed']).toContain(code);
            return ok;
          });
        }
        sizes.push(size);
      }
      return sizes;
    }
    async function move() {
      for (const moved of [`${schema}$p1`, schema]) await moveAway(moved);
      isMoving = false;
    }
    const [, ...sent] = await Promise.all([move(), ...tenants.map(work)]);
    await runtime.drain();
    const { items } = (await as(undefined).ask('Usage')).result;
    for (const [at, tenant] of tenants.entries()) {
      const sizes = sent[at];
      const { lines } = await runtime.read('bills', tenant);
      expect(lines).toEqual(sizes.flatMap((size) => [`noted ${size}`, 'charged 5']));
      expect(items).toContainEqual({ tenant, sizes });
      const marks = (await as(tenant).marks()).filter((mark) => mark !== 'tick');
      expect(marks.sort()).toEqual([...sizes.map(() => 'paid'), ...sizes.map(() => 'reaction')]);
    }
    expect(await runtime.deadLetters.list()).toEqual([]);
  });
});
