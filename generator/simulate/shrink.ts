import { type FailingStory, type Move, withPlayer } from './player.js';
import { complexity, PASSES } from './simpler.js';
import type { Subject } from './subject.js';

/** The budget for shrinking. It counts handled messages and not time, so that a seed always gives the same story. */
const EFFORT = 150_000;
/** Starting a world costs about as much as handling this many messages. */
const START_EFFORT = 5;

/** The moves to print. A last move that releases everything is left out, because every scenario ends by doing so. */
export function scenarioMoves({ moves }: FailingStory): readonly Move[] {
  const last = moves.at(-1);
  return last?.releasesAll ? moves.slice(0, -1) : moves;
}

export function isSimpler(story: FailingStory, other: FailingStory): boolean {
  const [mine, theirs] = [complexity(scenarioMoves(story)), complexity(scenarioMoves(other))];
  const differences = mine.map((measure, at) => measure - (theirs[at] as number));
  return (differences.find((difference) => Math.abs(difference) > 1e-9) ?? 0) < 0;
}

class Shrinker {
  private effort = 0;

  constructor(
    private readonly subject: Subject,
    private best: FailingStory,
    private readonly stop: AbortSignal | undefined,
  ) {}

  async run(): Promise<FailingStory> {
    do await this.removeSteps();
    while (await this.simplify());
    return this.best;
  }

  private get spent(): boolean {
    return this.effort > EFFORT || this.stop?.aborted === true;
  }

  private async removeSteps(): Promise<void> {
    for (let size = Math.ceil(this.best.moves.length / 2); size > 0; ) {
      const before = this.best;
      for (let end = before.moves.length; end > 0; end = Math.min(end - size, this.best.moves.length)) {
        const start = Math.max(0, end - size);
        await this.attempt(this.best.moves.toSpliced(start, end - start));
      }
      if (size > 1 || this.best === before) size >>= 1;
    }
  }

  /** Returns whether the story became simpler. */
  private async simplify(): Promise<boolean> {
    const before = this.best;
    for (const pass of PASSES) {
      // After a success the pass goes on from the same place in the new story.
      for (let skipped = 0, from: FailingStory | undefined; from !== this.best; ) {
        from = this.best;
        let position = 0;
        for (const moves of pass(from.moves, this.subject)) {
          if (position++ < skipped) continue;
          if (this.spent || (await this.attempt(moves))) break;
          skipped++;
        }
      }
      if (this.best.moves.length < before.moves.length) break;
    }
    return this.best !== before;
  }

  /** Moves that no longer have an effect drop out, and tasks that are left over are finished. */
  private async attempt(moves: readonly Move[]): Promise<boolean> {
    if (this.spent) return false;
    const failing = await withPlayer(this.subject, this.best, async (player) => {
      try {
        for (const move of moves) await player.play(move);
        await player.drain();
      } finally {
        this.effort += START_EFFORT + player.world.journal.handled.length;
      }
    });
    if (failing?.finding.headline !== this.best.finding.headline || !isSimpler(failing, this.best)) return false;
    this.best = failing;
    return true;
  }
}

/** Searches for the simplest story that fails in the same way. */
export function shrink(subject: Subject, failing: FailingStory, stop?: AbortSignal): Promise<FailingStory> {
  return new Shrinker(subject, failing, stop).run();
}
