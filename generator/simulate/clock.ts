import { TIMERS } from '../../runtime/spec-entry.js';
import type { HandledMessage } from '../../runtime/tools-entry.js';
import { DAY, HOUR, MINUTE } from './inputs/scalars.js';
import type { Player } from './player.js';
import type { Random } from './random.js';

/** A timer further off than this stands for "never". */
const HORIZON = 3660 * DAY;
/** Holding a recurring timer for more periods than this would only show that catching up takes long. */
const MOST_PERIODS_BEHIND = 20;

/** Chooses how far time moves in one run. */
export class Clock {
  private readonly end: number;
  /** The shortest wait of a timer that re-arms itself. */
  private period = Infinity;

  constructor(
    private readonly player: Player,
    private readonly random: Random,
  ) {
    this.end = player.world.now + HORIZON;
  }

  observe({ decision, at: now }: HandledMessage): void {
    for (const { type, at } of decision?.accepted ? decision.effects.messages : []) {
      const waitMs = at === undefined ? 0 : Date.parse(at) - now;
      if (waitMs > 0 && this.player.subject.recurring.has(type)) this.period = Math.min(this.period, waitMs);
    }
  }

  /** Moves to the next timer, to any timer, halfway to the next one, or by a round amount. */
  async advance(): Promise<void> {
    const { random } = this;
    const { world } = this.player;
    const next = world.nextDueAt - world.now;
    const any = random.pick(this.waits()) ?? next;
    const round = random.pick([MINUTE, HOUR, DAY, 7 * DAY, 31 * DAY]);
    const ms = random.pick([next, next, any, any, any, Math.ceil(next / 2000) * 1000, round]);
    await this.move(ms > 0 && world.now + ms <= this.end ? ms : round);
  }

  /** Returns false when no timer is left to move to. */
  async toLastTimer(): Promise<boolean> {
    const ms = Math.max(0, ...this.waits());
    if (ms > 0) await this.move(ms);
    return ms > 0;
  }

  private waits(): number[] {
    const { ledger, now } = this.player.world;
    return [...ledger.timers.values()].filter(({ at }) => at > now && at <= this.end).map(({ at }) => at - now);
  }

  private async move(ms: number): Promise<void> {
    const { player } = this;
    const { world } = player;
    const longestHeld = this.period * MOST_PERIODS_BEHIND;
    const target = world.now + (world.held.size > 0 ? Math.min(ms, longestHeld) : ms);
    await player.add({ advance: target - world.now });
    if (world.now === target || this.random.chance(0.5)) return;
    // The clock stopped early, as too many timers lay on the way. Holding them, as in an outage, skips past them.
    await player.add({ hold: TIMERS });
    await player.add({ advance: Math.min(target - world.now, longestHeld) });
    await player.add({ release: TIMERS });
  }
}
