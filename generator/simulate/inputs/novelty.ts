interface Tally {
  tried: number;
  accepted: number;
}

/** Whether a field of one command was given an id that the run had not seen. */
export interface Choice {
  readonly field: string;
  readonly isNew: boolean;
}

/** Where old and new ids do equally well, old ones are preferred: things must meet to go wrong. */
const PREFERENCE_FOR_OLD = 6;

/** Learns, over all runs, which ids a command wants new, as when it creates, and which it wants to exist. */
export class Novelty {
  private readonly tallies = new Map<string, readonly [old: Tally, fresh: Tally]>();

  chanceOfNew(field: string): number {
    const [old, fresh] = this.talliesOf(field).map(({ tried, accepted }) => accepted / tried) as [number, number];
    return Math.min(0.85, Math.max(0.04, fresh / (fresh + old * PREFERENCE_FOR_OLD)));
  }

  learn(choices: readonly Choice[], accepted: boolean): void {
    for (const { field, isNew } of choices) {
      const tally = this.talliesOf(field)[isNew ? 1 : 0];
      tally.tried++;
      if (accepted) tally.accepted++;
    }
  }

  private talliesOf(field: string): readonly [Tally, Tally] {
    const tallies = this.tallies.get(field) ?? [
      { tried: 2, accepted: 1 },
      { tried: 1, accepted: 1 },
    ];
    this.tallies.set(field, tallies);
    return tallies;
  }
}
