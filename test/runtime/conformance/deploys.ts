import { describe, expect, it, onTestFinished } from 'vitest';
import { registryOf } from '../../support/registry.js';
import { type MakeStore, open } from './harness.js';

interface Release {
  /** The capabilities that react. `b was a` stands for one with `renamedFrom`. */
  reacting?: string[];
  /** The fact's name, and its first name. */
  fact?: [name: string, renamedFrom?: string];
}

function release({ reacting = [], fact: [fact, first] = ['Sold'] }: Release = {}) {
  const sales = `
capability: sales
emits: { ${fact}: { ${first ? `renamedFrom: ${first}, ` : ''}n: int } }
commands: { Sell: { access: public, input: { n: int }, examples: [{ name: sells, input: { n: 1 }, expect: { emits: [${fact}] } }] } }
views: { sold: { row: { n: int }, key: n, on: { ${fact}: { needs: { n: int }, key: fact.n } } } }
queries: { Count: { access: public, output: { count: int }, reads: { page: { view: sold, limit: 1, count: true } } } }`;
  const handlers = {
    commands: { Sell: ({ input }, d) => d.accept({ emit: [d.fact(fact, input)] }) },
    views: { sold: { [fact]: (context) => context.fact } },
    queries: { Count: ({ state }, d) => d.answer({ count: state.page.count }) },
  };
  const reaction = `reactions: { ${fact}: { needs: { n: int }, examples: [{ name: sees, fact: { n: 1 }, expect: { emits: [] } }] } }`;
  return registryOf(
    { spec: sales, handlers },
    ...reacting.map((name) => ({
      spec: `capability: ${name.replace(' was ', '\nrenamedFrom: ')}\n${reaction}`,
      handlers: { reactions: { [fact]: (_context, d) => d.accept() } },
    })),
  );
}

/** One database, to which a test deploys release after release. */
export async function deployments(makeStore: MakeStore) {
  const store = await makeStore();
  onTestFinished(store.retain());
  const processes: ReturnType<typeof open>[] = [];
  const sales: string[] = [];
  async function deploy(variant?: Release) {
    const process = open(store, release(variant));
    processes.push(process);
    await process.runtime.migrate();
    async function sell(count = 1) {
      for (let left = count; left > 0; left--) sales.push((await process.send('Sell', { n: sales.length })).id);
    }
    return { ...process.runtime, logs: process.logs, ask: process.ask, sell };
  }
  /** The numbers of the sales whose reaction committed, in any process. */
  const reacted = (capability?: string) =>
    processes
      .flatMap(({ traces }) => traces)
      .filter((entry) => entry.kind === 'reaction' && (!capability || entry.capability === capability))
      .map(({ rootId }) => sales.indexOf(rootId))
      .sort((a, b) => a - b);
  return { deploy, reacted, sales };
}

export function deploys(makeStore: MakeStore) {
  describe('deploys', () => {
    it('keeps the facts of a new reaction for it, however long none of its processes runs', async () => {
      const { deploy, reacted } = await deployments(makeStore);
      const old = await deploy({ reacting: [] });
      await old.sell();
      await (await deploy({ reacting: ['points'] })).stop();
      await old.sell(3);
      await old.drain();
      await old.stop();
      await (await deploy({ reacting: ['points'] })).drain();
      expect(reacted()).toEqual([1, 2, 3]);
    });

    it('owes a reaction that was rolled back the facts in between', async () => {
      const { deploy, reacted } = await deployments(makeStore);
      await (await deploy()).stop();
      await (await deploy({ reacting: ['points'] })).stop();
      const back = await deploy();
      await back.sell(2);
      await back.drain();
      expect((await back.status()).consumers).toEqual([{ capability: 'sales', lag: 0 }]);
      await (await deploy({ reacting: ['points'] })).drain();
      expect(reacted()).toEqual([0, 1]);
    });

    it('starts afresh a reaction that a release removed and a later one adds', async () => {
      const { deploy, reacted } = await deployments(makeStore);
      await (await deploy({ reacting: ['points'] })).stop();
      const without = await deploy();
      await without.sell(2);
      await without.stop();
      const again = await deploy({ reacting: ['points', 'mail'] });
      await again.sell();
      await again.drain();
      expect(reacted('points')).toEqual([2]);
    });

    it.each([
      ['a capability with renamedFrom', 'rewards was points'],
      ['a reaction that moves', 'rewards'],
    ])('goes on where %s stood, also beside the old code', async (_name, successor) => {
      const { deploy, reacted } = await deployments(makeStore);
      const old = await deploy({ reacting: ['points'] });
      await old.sell(2);
      await old.drain();
      await old.sell(2);
      const next = await deploy({ reacting: [successor] });
      for (const process of [next, old, next, old]) {
        await process.drain();
        await process.sell();
      }
      await Promise.all([old.drain(), next.drain()]);
      await next.drain();
      expect(reacted()).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
      expect(reacted('rewards')).toEqual(expect.arrayContaining([2, 3]));
    });

    it('refuses a move whose heir it cannot tell, and changes nothing', async () => {
      const { deploy, reacted } = await deployments(makeStore);
      const old = await deploy({ reacting: ['points'] });
      await old.sell();
      await expect(deploy({ reacting: ['rewards', 'mail'] })).rejects.toThrow(
        /ends the reaction to Sold in points and starts one in (rewards and mail|mail and rewards).*`renamedFrom:`/,
      );
      await old.drain();
      expect(reacted('points')).toEqual([0]);
    });

    it.each([undefined, 'Sodl'])('refuses a fact that seems renamed, with a renamedFrom of %s', async (first) => {
      const { deploy } = await deployments(makeStore);
      await (await deploy()).sell();
      await expect(deploy({ fact: ['Bought', first] })).rejects.toThrow(
        /renamed to Bought, give that `renamedFrom: Sold`/,
      );
    });

    it("gives a renamed fact's reactions and views the facts of its first name", async () => {
      const { deploy, reacted } = await deployments(makeStore);
      const old = await deploy({ reacting: ['points'] });
      await old.sell(2);
      const next = await deploy({ reacting: ['points'], fact: ['Purchased', 'Sold'] });
      await next.sell();
      await old.sell();
      await next.drain();
      expect(reacted()).toEqual([0, 1, 2, 3]);
      for (const process of [old, next]) expect((await process.ask('Count', {})).result).toEqual({ count: 4 });
    });
  });
}
