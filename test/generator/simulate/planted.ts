import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { CHECKOUT, createProject } from '../../support/project.js';

export interface PlantedBug {
  name: string;
  /** Whether it shows only when a delivery, a task or a timer comes late. */
  needsBadLuck: boolean;
  module: string;
  from: string;
  to: string;
}

/** Each passes all of the shop's examples. */
export const PLANTED: PlantedBug[] = [
  {
    name: 'a charge that lands after a cancellation is kept',
    needsBadLuck: true,
    module: 'payments',
    from: "if (order?.status !== 'reserved') {",
    to: "if (order?.status === 'expired') {",
  },
  {
    name: 'late news of a payment revives a cancelled order',
    needsBadLuck: true,
    module: 'orders',
    from: "if (order?.status !== 'reserved') return d.reject('order-closed');",
    to: "if (!order || order.status === 'expired') return d.reject('order-closed');",
  },
  {
    name: 'a late reservation revives an expired order',
    needsBadLuck: true,
    module: 'orders',
    from: "if (order?.status !== 'placed') return d.reject('order-closed');",
    to: "if (!order || order.status === 'cancelled') return d.reject('order-closed');",
  },
  {
    name: 'a timer that fires before the reservation is lost',
    needsBadLuck: true,
    module: 'orders',
    from: 'order.gen !== gen || !awaitsPayment(order)',
    to: "order.gen !== gen || order.status !== 'reserved'",
  },
  {
    name: 'a cancellation that overtakes the reservation is not announced',
    needsBadLuck: true,
    module: 'orders',
    from: "emit: [d.fact('OrderCancelled', { orderId })],",
    to: "emit: status === 'placed' ? [] : [d.fact('OrderCancelled', { orderId })],",
  },
  {
    name: 'two orders get the same last item',
    needsBadLuck: true,
    module: 'stock',
    from: '(stock[sku]?.available ?? 0) < quantity',
    to: '(stock[sku]?.received ?? 0) < quantity',
  },
  {
    name: 'a second extension leaves the first timer in force',
    needsBadLuck: false,
    module: 'orders',
    from: 'const gen = order.gen + 1;',
    to: 'const gen = 2;',
  },
  {
    name: 'only the first line is released',
    needsBadLuck: false,
    module: 'stock',
    from: 'write: reservation.lines.map(',
    to: 'write: reservation.lines.slice(0, 1).map(',
  },
  {
    name: 'two lines of one sku are taken from stock as one',
    needsBadLuck: false,
    module: 'stock',
    from: '...lines.map(',
    to: '...fact.lines.map(',
  },
  {
    name: 'a timer that fires between a payment and its reaction leads to no refund',
    needsBadLuck: true,
    module: 'payments',
    from: 'OrderExpired: refundIfTaken,',
    // An example covers this reaction, so the bug spares the instant at which examples play.
    to: "OrderExpired: (context, d) => context.now.startsWith('2026-01-01T00:00') ? refundIfTaken(context, d) : d.reject('nothing-to-refund'),",
  },
  {
    name: 'the view cannot hold a paid order',
    needsBadLuck: false,
    module: 'orders',
    from: "{ ...row, status: 'paid' }",
    to: "{ ...row, status: 'payed' }",
  },
];

/** A copy of the shop's specs in a temporary folder, with the bug in it. The caller removes it. */
export function shopWith({ module, from, to }: PlantedBug) {
  const project = createProject();
  cpSync(join(CHECKOUT, 'specs'), project.path('specs'), { recursive: true });
  const path = `specs/${module}.decide.ts`;
  const parts = project.read(path).split(from);
  if (parts.length !== 2)
    throw new Error(`${path} should have this once, but has it ${parts.length - 1} times: ${from}`);
  project.write({ [path]: parts.join(to) });
  return project;
}
