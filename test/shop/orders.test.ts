import { expect, test } from 'vitest';
import { ada, admin, bob, MINUTE } from './shop.js';
import { onEachStore } from './stores.js';

onEachStore((open) => {
  test('of two orders for the same mugs, the policy cancels the second, which holds nothing', async () => {
    const shop = await open();
    await shop.run(admin, 'AddProduct', { sku: 'pan', name: 'Pan', categoryId: 'kitchen', price: 3500 });
    await shop.run(admin, 'ReceiveStock', { sku: 'pan', quantity: 1 });
    await shop.order(ada, 'o1', 2);
    const lines = [
      { sku: 'pan', quantity: 1 },
      { sku: 'mug', quantity: 2 },
      { sku: 'mug', quantity: 2 },
    ];
    expect(await shop.run(bob, 'PlaceOrder', { orderId: 'o2', lines })).toMatchObject({ total: 7100 });
    await shop.runtime.drain();

    expect(await shop.statusOf('orders', 'o1')).toBe('reserved');
    expect(await shop.ask(bob, 'GetOrder', { orderId: 'o2' })).toMatchObject({
      status: 'cancelled',
      cancelReason: 'out of stock',
    });
    expect([await shop.available('mug'), await shop.available('pan')]).toEqual([3, 1]);
  });

  test('an order cancelled before its stock was reserved ends up holding none', async () => {
    const shop = await open();
    await shop.order(ada, 'o1');
    await shop.run(ada, 'CancelOrder', { orderId: 'o1' });
    await shop.runtime.drain();

    expect(await shop.statusOf('orders', 'o1')).toBe('cancelled');
    expect(await shop.runtime.read('reservations', 'o1')).toBeNull();
    expect(await shop.available()).toBe(5);
  });

  test('an unpaid order expires on the minute, and its stock goes back', async () => {
    const shop = await open();
    await shop.order(ada, 'o1');
    await shop.advance(30 * MINUTE - 1);
    expect([await shop.statusOf('orders', 'o1'), await shop.available()]).toEqual(['reserved', 3]);
    await shop.advance(1);
    expect([await shop.statusOf('orders', 'o1'), await shop.available()]).toEqual(['expired', 5]);
  });

  test('an extended order outlives its first timer, and not its second', async () => {
    const shop = await open();
    await shop.order(ada, 'o1');
    expect(await shop.run(ada, 'ExtendOrder', { orderId: 'o1' })).toEqual({ expiresAt: '2026-03-01T10:00:00.000Z' });
    await shop.advance(59 * MINUTE);
    expect(await shop.statusOf('orders', 'o1')).toBe('reserved');
    expect(shop.traces).toContainEqual(expect.objectContaining({ type: 'ExpireOrder', code: 'timer-stale' }));
    await shop.advance(MINUTE);
    expect(await shop.statusOf('orders', 'o1')).toBe('expired');
  });

  test('customers see their own record and their own orders, newest first', async () => {
    const shop = await open();
    for (const [actor, orderId] of [
      [ada, 'o3'],
      [bob, 'o4'],
      [ada, 'o1'],
      [ada, 'o2'],
    ]) {
      await shop.order(actor, orderId, 1);
      await shop.advance(MINUTE);
    }
    await shop.run(admin, 'CancelOrder', { orderId: 'o1' });

    const first = await shop.ask(ada, 'MyOrders', { limit: 2 });
    const second = await shop.ask(ada, 'MyOrders', { limit: 2, after: first.next });
    expect(first.items).toMatchObject([{ orderId: 'o2' }, { orderId: 'o1', status: 'cancelled' }]);
    expect(second).toEqual({
      items: [{ orderId: 'o3', total: 900, status: 'reserved', placedAt: '2026-03-01T09:00:00.000Z' }],
      next: null,
    });
    expect(await shop.ask(bob, 'MyRecord')).toEqual({ name: 'Bob', email: 'bob@example.com' });
  });
});
