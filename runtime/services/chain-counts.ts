/** A chain that has caused fewer messages than this is known only in memory, and costs no statement. */
const SAVED_EVERY = 1000;
/** A chain is forgotten once between this many and twice as many others have been counted after it. */
const REMEMBERED = 10_000;

interface Count {
  /** What all processes had counted when this one last saved. */
  saved: number;
  unsaved: number;
}

/** How many messages each recent chain has caused. See jobs/runaway.ts. */
export class ChainCounts {
  private recent = new Map<string, Count>();
  private older = new Map<string, Count>();
  private readonly step: number;

  constructor(readonly most: number) {
    this.step = Math.min(SAVED_EVERY, Math.ceil(most / 10));
  }

  /** Gives the number to save now, which is mostly 0. */
  add(chain: string, messages: number): number {
    const count = this.countOf(chain);
    count.unsaved += messages;
    if (count.unsaved < this.step) return 0;
    const { unsaved } = count;
    count.unsaved = 0;
    return unsaved;
  }

  noteSaved(chain: string, total: number): void {
    this.countOf(chain).saved = total;
  }

  isSpent(chain: string): boolean {
    const count = this.recent.get(chain) ?? (this.older.has(chain) ? this.countOf(chain) : undefined);
    return count !== undefined && count.saved > this.most;
  }

  private countOf(chain: string): Count {
    let count = this.recent.get(chain);
    if (count) return count;
    count = this.older.get(chain) ?? { saved: 0, unsaved: 0 };
    if (this.recent.size >= REMEMBERED) [this.older, this.recent] = [this.recent, new Map()];
    this.recent.set(chain, count);
    return count;
  }
}
