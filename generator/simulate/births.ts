import type { Happening } from '../../runtime/tools-entry.js';

const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;

/** Knows each id from `d.id()` by where it came from, which stays the same when removing a step renumbers the ids. */
export class Births {
  /** By id. */
  private readonly origins = new Map<string, string>();
  /** By origin. */
  private readonly ids = new Map<string, string>();
  private readonly counts = new Map<string, number>();
  private noted = 0;

  has(id: string): boolean {
    return this.origins.has(id);
  }

  /** `tagOf` gives the move that started a chain of causes. */
  note(happenings: readonly Happening[], tagOf: (rootId: string) => number | undefined): void {
    for (; this.noted < happenings.length; this.noted++) {
      const { entry, freshIds } = happenings[this.noted] as Happening;
      for (const id of freshIds) {
        const source = `${tagOf(entry.rootId)} ${entry.capability} ${entry.type}`;
        const count = (this.counts.get(source) ?? 0) + 1;
        this.counts.set(source, count);
        this.origins.set(id, `${source} ${count}`);
        this.ids.set(`${source} ${count}`, id);
      }
    }
  }

  /** A value from an earlier playing, with the ids of this one. Undefined if one is not drawn yet: no caller could know it. */
  translate<T>(value: T, earlier: Births): T | undefined {
    if (earlier.origins.size === 0) return value;
    let isKnown = true;
    const text = JSON.stringify(value).replace(UUID, (id) => {
      const origin = earlier.origins.get(id);
      const current = origin === undefined ? id : this.ids.get(origin);
      isKnown &&= current !== undefined;
      return current ?? id;
    });
    return isKnown ? JSON.parse(text) : undefined;
  }
}
