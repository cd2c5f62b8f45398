import { Cron } from 'croner';
import type { Services } from '../services/services.js';
import { OWN } from '../stores/own-tables.js';
import { transact } from '../transaction/transact.js';

interface Schedule {
  readonly type: string;
  readonly capability: string;
  readonly shapeVersion: number;
  readonly cron: Cron;
  /** No tick is due before this. If another process has sent one meanwhile, the next is later still. */
  dueAt: number;
}

/** Sends the commands that have `every:`. The record of the last tick makes it once, however many processes run. */
export class Ticks {
  private readonly schedules: Schedule[];

  constructor(private readonly services: Services) {
    this.schedules = services.catalog.registry.capabilities.flatMap(({ name: capability, commands }) =>
      commands.flatMap(({ name: type, every, earlier = [] }) => {
        if (!every) return [];
        const cron = new Cron(
          every.cron,
          typeof every.zone === 'number' ? { utcOffset: every.zone } : { timezone: every.zone },
        );
        return [{ type, capability, shapeVersion: earlier.length + 1, cron, dueAt: -Infinity }];
      }),
    );
  }

  get nextAt(): number {
    return Math.min(...this.schedules.map(({ dueAt }) => dueAt));
  }

  /** Starts the clock of each schedule that is new. */
  async register(): Promise<void> {
    for (const schedule of this.schedules) await this.check(schedule, false);
  }

  async sendDue(): Promise<void> {
    for (const schedule of this.schedules)
      if (schedule.dueAt <= this.services.clock()) await this.check(schedule, true);
  }

  private async check(schedule: Schedule, send: boolean): Promise<void> {
    const { type, capability, shapeVersion, cron } = schedule;
    const after = (time: number): number => cron.nextRun(new Date(time))?.getTime() ?? Infinity;
    schedule.dueAt = await transact(this.services, async (transaction) => {
      const now = this.services.clock();
      const tick = await transaction.get(OWN.ticks, type);
      const at = after(tick?.last ?? now);
      if (tick && (at > now || !send)) return at;
      transaction.set(OWN.ticks, type, { last: now });
      if (tick) {
        const id = this.services.mintId();
        const origin = { sender: capability, causeId: id, causeType: type, rootId: id, depth: 0 };
        transaction.messages.push({
          id,
          type,
          recipient: capability,
          shapeVersion,
          payload: {},
          bytes: 2,
          at,
          scheduled: true,
          ...origin,
        });
      }
      return after(now);
    });
  }
}
