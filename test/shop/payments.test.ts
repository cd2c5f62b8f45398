import { memory } from 'atlas-spec/runtime';
import { expect, onTestFinished, test, vi } from 'vitest';
import { DECLINED_CARD } from '../../specs/provider/stand-in.js';
import { ada, admin, MINUTE, openShop } from './shop.js';
import { onEachStore } from './stores.js';

const pay = (shop, cardToken = 'tok_visa') => shop.run(ada, 'PayOrder', { orderId: 'o1', cardToken });
const statuses = async (shop) => [await shop.statusOf('orders', 'o1'), await shop.statusOf('payments', 'o1')];
const callsTo = (shop, name) => shop.provider.calls.filter(({ resource }) => resource === name);

async function withReservedOrder(opening) {
  const shop = await opening;
  await shop.order(ada, 'o1');
  await shop.runtime.drain();
  return shop;
}

function failing(name) {
  return ({ resource }) => {
    if (resource === name) throw new Error('down');
  };
}

/** Each step is longer than the backoff before the next attempt. */
async function useAttempts(shop, attempts, step = MINUTE) {
  for (let attempt = 0; attempt < attempts; attempt++) await shop.advance(step);
}

onEachStore((open) => {
  test('a paid order is charged once, gets a receipt and never expires', async () => {
    const shop = await withReservedOrder(open());
    await pay(shop);
    await shop.runtime.drain();
    await shop.advance(60 * MINUTE);

    expect(await statuses(shop)).toEqual(['paid', 'taken']);
    expect(shop.provider.charges).toEqual([{ reference: 'o1:1', amount: 1800, refunded: false }]);
    expect(shop.provider.receipts).toEqual([{ to: 'ada@example.com', orderId: 'o1', total: 1800 }]);
    expect(await shop.statusOf('receipts', 'o1')).toBe('sent');
    expect(await shop.runtime.read('payments', 'o1')).toMatchObject({ cardToken: null });
    expect(JSON.stringify([shop.traces, shop.logs])).not.toMatch(/tok_visa|ada@example/);
  });

  test('a declined card can be followed by another', async () => {
    const shop = await withReservedOrder(open());
    await pay(shop, DECLINED_CARD);
    await shop.runtime.drain();
    expect(await statuses(shop)).toEqual(['reserved', 'declined']);
    await pay(shop);
    await shop.runtime.drain();
    expect(await statuses(shop)).toEqual(['paid', 'taken']);
    expect(shop.provider.charges).toMatchObject([{ reference: 'o1:2' }]);
  });

  test('a lost answer is asked for again under the same key, and charges once', async () => {
    const shop = await withReservedOrder(open());
    shop.provider.after = failing('charges');
    await pay(shop);
    await shop.runtime.drain();
    shop.provider.after = undefined;
    await shop.advance(MINUTE);

    const [first, second] = callsTo(shop, 'charges');
    expect(second.key).toBe(first.key);
    expect(shop.provider.charges).toHaveLength(1);
    expect(await statuses(shop)).toEqual(['paid', 'taken']);
  });

  test('a charge whose outcome stays unknown is refunded, and the order can be paid again', async () => {
    const shop = await withReservedOrder(open());
    shop.provider.after = failing('charges');
    await pay(shop);
    await useAttempts(shop, 5);
    expect(await statuses(shop)).toEqual(['reserved', 'refunded']);

    shop.provider.after = undefined;
    await pay(shop);
    await shop.runtime.drain();
    expect(shop.provider.charges.map(({ refunded }) => refunded)).toEqual([true, false]);
    expect(await statuses(shop)).toEqual(['paid', 'taken']);
  });

  test('a charge that never happened is not announced as refunded', async () => {
    const shop = await withReservedOrder(open());
    shop.provider.before = failing('charges');
    await pay(shop);
    await useAttempts(shop, 5);
    expect(await shop.ask(ada, 'GetPayment', { orderId: 'o1' })).toEqual({ amount: 1800, status: 'voided' });
    expect(shop.traces.flatMap(({ produced }) => produced.map(({ type }) => type))).not.toContain('PaymentRefunded');
  });

  test.each([
    ['expired', (shop) => shop.skip(30 * MINUTE)],
    ['cancelled', (shop) => shop.run(ada, 'CancelOrder', { orderId: 'o1' })],
  ])('a payment that lands after the order has %s is refunded', async (status, close) => {
    const shop = await withReservedOrder(open());
    await pay(shop);
    await close(shop);
    await shop.runtime.drain();

    expect(await statuses(shop)).toEqual([status, 'refunded']);
    expect(shop.provider.charges).toMatchObject([{ refunded: true }]);
    expect([shop.provider.receipts, await shop.available()]).toEqual([[], 5]);
  });

  test('a refund that cannot be made waits for an admin', async () => {
    const shop = await withReservedOrder(open());
    await pay(shop);
    await shop.runtime.drain();
    shop.provider.before = failing('refunds');
    await shop.run(admin, 'CancelOrder', { orderId: 'o1' });
    await useAttempts(shop, 10, 20 * MINUTE);
    expect(await statuses(shop)).toEqual(['cancelled', 'refund-stuck']);
    expect((await shop.ask(admin, 'StuckRefunds')).items).toEqual([{ orderId: 'o1', amount: 1800 }]);

    shop.provider.before = undefined;
    await shop.run(admin, 'RetryRefund', { orderId: 'o1' });
    await shop.runtime.drain();
    expect(await statuses(shop)).toEqual(['cancelled', 'refunded']);
    expect(shop.provider.charges).toMatchObject([{ refunded: true }]);
  });

  test('an order stays paid when its receipt cannot be sent', async () => {
    const shop = await withReservedOrder(open());
    shop.provider.before = failing('receipts');
    await pay(shop);
    await useAttempts(shop, 10, 20 * MINUTE);
    expect([...(await statuses(shop)), await shop.statusOf('receipts', 'o1')]).toEqual([
      'paid',
      'taken',
      'undeliverable',
    ]);
  });
});

test('after erasure nothing that is stored holds the name or address', async () => {
  const store = memory();
  const stored = new Map();
  const commit = async (changes) => {
    const versions = await store.commit(changes);
    for (const { table, key, action, value } of changes.records)
      if (action !== 'check') stored.set(`${table.name}/${key}`, value);
    for (const message of changes.messages ?? []) stored.set(message.id, message);
    return versions;
  };
  const shop = await withReservedOrder(openShop({ ...store, commit }));
  await pay(shop);
  await shop.runtime.drain();
  const everything = () => JSON.stringify([[...stored], shop.traces, shop.logs]);
  expect(everything()).toContain('ada@example.com');
  await shop.run(ada, 'EraseCustomer', { customerId: 'ada' });
  await shop.runtime.drain();
  expect(everything()).not.toMatch(/\bAda\b|ada@example/);
});

test('with no provider configured, a task says so and calls nobody', async () => {
  const shop = await withReservedOrder(openShop());
  vi.stubEnv('SHOP_PROVIDER_URL', undefined);
  const fetch = vi.spyOn(globalThis, 'fetch').mockRejectedValue(new Error('called'));
  onTestFinished(() => fetch.mockRestore());
  await pay(shop);
  await shop.runtime.drain();

  expect(shop.logs[0].details.reason).toContain('no provider is configured; set SHOP_PROVIDER_URL');
  expect(fetch).not.toHaveBeenCalled();
});
