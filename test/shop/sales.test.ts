import { postgres } from 'atlas-spec/runtime';
import { expect, test } from 'vitest';
import { registry } from '../../generated/registry.js';
import { loadSpecs } from '../../generator/project/specs.js';
import { runScenario } from '../../runtime/testing/scenarios/run.js';
import { describePostgres, freshName, postgresUrl } from '../support/postgres.js';
import { CHECKOUT } from '../support/project.js';
import { ada, admin, bob, MINUTE, openShop } from './shop.js';

const MARCH = { from: '2026-03-01T00:00:00Z', until: '2026-04-01T00:00:00Z' };

describePostgres('on PostgreSQL', () => {
  test('the sales report totals the paid lines of each product within the period', async () => {
    const shop = await openShop(postgres({ url: postgresUrl, schema: freshName() }));
    await shop.run(admin, 'AddProduct', { sku: 'pan', name: 'Pan', categoryId: 'kitchen', price: 3500 });
    await shop.run(admin, 'ReceiveStock', { sku: 'pan', quantity: 1 });
    const lines = ['pan', 'mug', 'mug'].map((sku) => ({ sku, quantity: 1 }));
    await shop.run(bob, 'PlaceOrder', { orderId: 'both', lines });
    await shop.order(ada, 'mugs', 1);
    await shop.order(ada, 'unpaid', 1);
    for (const [actor, orderId] of [
      [bob, 'both'],
      [ada, 'mugs'],
    ]) {
      await shop.advance(MINUTE);
      await shop.run(actor, 'PayOrder', { orderId, cardToken: 'tok_visa' });
      await shop.runtime.drain();
    }
    const pan = { sku: 'pan', name: 'Pan', orders: 1, units: 1, revenue: 3500 };
    const mug = { sku: 'mug', name: 'Mug', orders: 2, units: 3, revenue: 2700 };
    expect(await shop.ask(admin, 'SalesReport', MARCH)).toEqual({ products: [pan, mug], more: false });
    expect(await shop.ask(admin, 'SalesReport', { ...MARCH, limit: 1 })).toEqual({ products: [pan], more: true });
    const { products } = await shop.ask(admin, 'SalesReport', { ...MARCH, from: '2026-03-01T10:02:00+01:00' });
    expect(products).toEqual([{ ...mug, orders: 1, units: 1, revenue: 900 }]);
  });
});

test('in memory, the sales report says which stores can run it', async () => {
  const { runtime } = await openShop();
  expect(await runtime.query('SalesReport', MARCH, { actor: admin })).toMatchObject({
    reason: 'decide-failed: memory() cannot run the SQL of SalesReport.sales; use embedded() or postgres()',
  });
});

test('every scenario also passes on the embedded store, which a step with SQL moves it to', async () => {
  const [{ file, scenarios }] = (await loadSpecs(CHECKOUT)).scenarios;
  const report = { query: 'SalesReport', actor: admin, input: MARCH, expect: { result: { more: false } } };
  for (const scenario of scenarios)
    await runScenario(registry, { ...scenario, file, steps: [...scenario.steps, report] });
});
