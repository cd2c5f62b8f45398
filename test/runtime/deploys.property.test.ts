import fc from 'fast-check';
import { expect, it } from 'vitest';
import { memory } from '../../runtime/index.js';
import { deployments } from './conformance/deploys.js';

it('reacts to each fact once through any order of moves, rollbacks, stops and deliveries', async () => {
  const homes = ['points', 'rewards', 'bonus'];
  const step = fc.tuple(fc.constantFrom('deploy', 'sell', 'sell', 'drain', 'stop'), fc.nat(5));
  const property = fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 20 }), async (steps) => {
    const { deploy, reacted, sales } = await deployments(memory);
    let last = 'points';
    const running = [await deploy({ reacting: [last] })];
    for (const [action, pick] of steps) {
      const process = running[pick % running.length];
      if (action === 'sell') await process.sell();
      if (action === 'drain') await process.drain();
      if (action === 'stop' && running.length > 1) await running.splice(pick % running.length, 1)[0].stop();
      if (action !== 'deploy') continue;
      // Two live homes and a third are an ambiguous move, which is refused.
      const home = homes[pick % homes.length];
      const next = await deploy({ reacting: [home] }).catch(
        (error) => void expect(error.message).toMatch(/cannot tell/),
      );
      if (next) last = running.push(next) && home;
    }
    for (const process of running) await process.stop();
    const final = await deploy({ reacting: [last] });
    await final.drain();
    await final.stop();
    expect(reacted()).toEqual(sales.map((_, at) => at));
  });
  await fc.assert(property, { seed: 12, numRuns: 150 });
});
