import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { cached } from '../support/objects.js';
import { InFlight } from '../support/waiting.js';

/**
 * Runs a few items at once, and has the rest wait, each at most once. Groups take turns, and none gets every place, so
 * that one which is large or slow holds up no other.
 */
export class Turns<Item> {
  readonly work = new InFlight();
  /** In the order of their turns. */
  private readonly waiting = new Map<string, Set<Item>>();
  private readonly running: string[] = [];

  constructor(
    private readonly places: number,
    private readonly run: (item: Item) => Promise<void>,
  ) {}

  add(group: string, item: Item): void {
    cached(this.waiting, group, () => new Set()).add(item);
    this.pump();
  }

  remove(group: string, item: Item): void {
    const items = this.waiting.get(group);
    if (items?.delete(item) && items.size === 0) this.waiting.delete(group);
  }

  private pump(): void {
    const { running, waiting, places } = this;
    for (const [group, items] of waiting) {
      if (running.length === places) return;
      if (running.length > 0 && running.length === places - 1 && running.every((other) => other === group)) continue;
      const [item] = items;
      items.delete(item as Item);
      waiting.delete(group);
      if (items.size > 0) waiting.set(group, items);
      running.push(group);
      void this.work.track(this.take(group, item as Item));
    }
  }

  private async take(group: string, item: Item): Promise<void> {
    // Callers' requests get in between. The memory and embedded stores would never let them.
    await yieldToEventLoop();
    await this.run(item);
    this.running.splice(this.running.indexOf(group), 1);
    this.pump();
  }
}
