import { createRuntime, memory, type Store } from 'atlas-spec/runtime';
import { expect, onTestFinished, vi } from 'vitest';
import { registry } from '../../generated/registry.js';
import { StandInProvider } from '../../specs/provider/stand-in.js';

export const MINUTE = 60_000;
export const admin = { id: 'grace', roles: ['admin'] };
export const ada = { id: 'ada', roles: [] };
export const bob = { id: 'bob', roles: [] };

/** The shop with two customers and five mugs at 900, on a clock that only the test moves. */
export async function openShop(store: Store = memory()) {
  let now = Date.parse('2026-03-01T09:00:00Z');
  const provider = await StandInProvider.start();
  vi.stubEnv('SHOP_PROVIDER_URL', provider.url);
  const logs = [];
  const traces = [];
  const runtime = createRuntime({
    registry,
    store,
    clock: () => now,
    log: (entry) => logs.push(entry),
    onTrace: (entry) => traces.push(entry),
  });
  onTestFinished(async () => {
    await provider.stop();
    await runtime.stop();
    vi.unstubAllEnvs();
  });

  async function resultOf(pending) {
    const outcome = await pending;
    expect(outcome.reason).toBeUndefined();
    return outcome.result;
  }
  const shop = {
    runtime,
    provider,
    logs,
    traces,
    run: (actor, type, input) => resultOf(runtime.dispatch(type, input, { actor })),
    ask: (actor, type, input = {}) => resultOf(runtime.query(type, input, { actor })),
    order: (actor, orderId, quantity = 2) =>
      shop.run(actor, 'PlaceOrder', { orderId, lines: [{ sku: 'mug', quantity }] }),
    statusOf: async (collection, key) => (await runtime.read(collection, key))?.status,
    available: async (sku = 'mug') => (await runtime.read('stock', sku))?.available,
    /** Moves the clock and delivers nothing. */
    skip(ms) {
      now += ms;
    },
    async advance(ms) {
      now += ms;
      await runtime.drain();
    },
  };
  await shop.run(admin, 'AddCategory', { categoryId: 'kitchen', name: 'Kitchen' });
  await shop.run(admin, 'AddProduct', { sku: 'mug', name: 'Mug', categoryId: 'kitchen', price: 900 });
  await shop.run(admin, 'ReceiveStock', { sku: 'mug', quantity: 5 });
  await shop.run(ada, 'RegisterCustomer', { name: 'Ada', email: 'ada@example.com' });
  await shop.run(bob, 'RegisterCustomer', { name: 'Bob', email: 'bob@example.com' });
  return shop;
}
