import { sha256 } from '../../runtime/spec-entry.js';

/** A seeded source of choices: the same labels give the same choices on any machine. */
export class Random {
  private state: number;

  constructor(...labels: readonly (string | number)[]) {
    this.state = Number.parseInt(sha256(labels.join(' ')).slice(0, 8), 16);
  }

  /** From 0 up to, but not including, 1. A Weyl sequence through MurmurHash3's finaliser. */
  fraction(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  /** Both `least` and `most` can be the result. */
  between(least: number, most: number): number {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  pick<T>(items: readonly [T, ...T[]]): T;
  pick<T>(items: readonly T[]): T | undefined;
  pick<T>(items: readonly T[]): T | undefined {
    return items[Math.floor(this.fraction() * items.length)];
  }

  /** Any item, but most often one of the last. */
  recent<T>(items: readonly T[]): T | undefined {
    return items[items.length - 1 - Math.floor(this.fraction() ** 2 * items.length)];
  }

  /** Undefined when every weight is 0. */
  weighted<T>(items: readonly T[], weightOf: (item: T) => number): T | undefined {
    const weights = items.map(weightOf);
    let rest = this.fraction() * weights.reduce((sum, weight) => sum + weight, 0);
    return items.find((_, at) => {
      rest -= weights[at] as number;
      return rest < 0;
    });
  }
}
