import { isDeepStrictEqual } from 'node:util';
import { firstName } from '../decide/catalog.js';
import type { Peers, Presence } from '../releases/presence.js';
import { CLOCK_TOLERANCE_MS } from '../services/clock.js';
import { isAhead, type Services } from '../services/services.js';
import { OWN, type Tick } from '../stores/own-tables.js';
import { firstPage, readAll } from '../stores/scan.js';
import type { Message } from '../stores/store.js';
import { own } from '../support/objects.js';
import { FENCE } from '../tenants/directory.js';
import { transact } from '../transaction/transact.js';
import type { Transaction } from '../transaction/transaction.js';
import { Schedule } from './schedule.js';

/** How soon to look again at a schedule that the processes of another release are keeping. */
const RECHECK_MS = 5000;
const TICKS_AT_ONCE = 500;

interface Ticker {
  readonly type: string;
  readonly recipient: string;
  readonly sender: string;
  readonly shapeVersion: number;
  readonly schedule: Schedule;
  readonly perTenant: boolean;
  /** When this process last looked at its record. */
  lookedAt: number;
  /** No tick is due before this. If another process has sent one meanwhile, the next is later still. */
  dueAt: number;
}

function isKeptBy(peers: Peers, type: string, { every, removed }: Tick): boolean {
  return peers.contracts.some(({ schedules }) => isDeepStrictEqual(own(schedules, type), removed ? undefined : every));
}

/** The record under another schedule, which sends nothing for the time before `from` unless a tick was already due. */
function rescheduled({ last, movedAt = last, every, removed }: Tick, schedule: Schedule, from: number): Tick {
  const earlier = every ? new Schedule(every) : schedule;
  const counterpart = schedule.counterpart(earlier, last);
  const wasDue = !removed && earlier.after(last) <= from;
  return {
    last: wasDue ? counterpart : Math.max(counterpart, from),
    movedAt: Math.max(movedAt, from),
    every: schedule.every,
  };
}

/** What a process worked out before its clock was set back no longer holds, so it looks again at once. */
function lookAt({ dueAt, lookedAt }: Ticker, now: number): number {
  return lookedAt > now + CLOCK_TOLERANCE_MS ? -Infinity : dueAt;
}

/** Sends the commands that have `every:`. The record of the last tick makes it once, however many processes run. */
export class Ticks {
  private readonly tickers: Ticker[];

  constructor(
    private readonly services: Services,
    private readonly presence: Presence,
  ) {
    const lookedAt = services.clock();
    this.tickers = services.catalog.registry.capabilities.flatMap((capability) =>
      capability.commands.flatMap(({ name: type, every, earlier = [] }) => {
        const { perTenant = false } = capability;
        if (!every || (services.partition > 0 && !perTenant)) return [];
        const address = { type, recipient: firstName(capability), sender: capability.name, perTenant };
        return [
          { ...address, shapeVersion: earlier.length + 1, schedule: new Schedule(every), lookedAt, dueAt: -Infinity },
        ];
      }),
    );
  }

  get nextAt(): number {
    const now = this.services.clock();
    return Math.min(...this.tickers.map((ticker) => lookAt(ticker, now)));
  }

  /** Puts this release's schedules in force, and ends all others. */
  async deploy(): Promise<void> {
    for (const ticker of this.tickers) await this.look(ticker);
    await this.endOthers();
  }

  async sendDue(): Promise<void> {
    const now = this.services.clock();
    const due = this.tickers.filter((ticker) => lookAt(ticker, now) <= now);
    if (due.length === 0) return;
    const peers = await this.presence.peers();
    for (const ticker of due) await this.look(ticker, peers);
  }

  /** Marks the schedules that neither this code nor one of `peers` has, so that one which returns has missed no tick. */
  async endOthers(peers?: Peers): Promise<void> {
    for (const [type, tick] of await readAll(this.services.store, OWN.ticks)) {
      const isKept = this.tickers.some((ticker) => ticker.type === type) || (peers && isKeptBy(peers, type, tick));
      if (tick.removed || isKept) continue;
      await transact(this.services, async (transaction) => {
        transaction.set(OWN.ticks, type, { ...((await transaction.get(OWN.ticks, type)) ?? tick), removed: true });
      });
    }
  }

  /** With `peers` it sends a tick that is due, and leaves another release's schedule alone while that has a process. */
  private async look(ticker: Ticker, peers?: Peers): Promise<void> {
    const { type, schedule } = ticker;
    const now = this.services.clock();
    const from = peers ? Math.min(ticker.lookedAt, now) : now;
    const { dueAt, silencedUntil } = await transact(this.services, async (transaction) => {
      const stored = await transaction.get(OWN.ticks, type);
      let tick = stored ?? { last: now, every: schedule.every };
      // If it covers only the next tick, that one was sent early, and must not be sent again.
      const isSilenced =
        isAhead(this.services, tick.movedAt ?? tick.last) && schedule.after(schedule.after(now)) <= tick.last;
      if (isSilenced) tick = { ...tick, last: from, movedAt: from };
      if (tick.removed || !isDeepStrictEqual(tick.every, schedule.every)) {
        if (peers && isKeptBy(peers, type, tick)) return { dueAt: now + RECHECK_MS };
        tick = { ...rescheduled(tick, schedule, from), sending: tick.removed ? undefined : tick.sending };
      }
      const sendsEach = schedule.every.missed === 'each';
      for (let at = schedule.after(tick.last); peers && at <= now && !tick.sending; at = schedule.after(tick.last)) {
        tick = { last: sendsEach ? at : now, every: schedule.every };
        if (ticker.perTenant) tick = { ...tick, sending: { at } };
        else if (transaction.messages.push(this.messageOf(ticker, at)) === TICKS_AT_ONCE) break;
      }
      if (peers && tick.sending)
        tick = { ...tick, sending: await this.sendToTenants(transaction, ticker, tick.sending) };
      if (tick !== stored) transaction.set(OWN.ticks, type, tick);
      // While the store's clock is ahead as well, a record that is far ahead cannot be told from a right one.
      const latest = tick.last > now ? schedule.after(schedule.after(now)) : Infinity;
      return {
        dueAt: tick.sending ? now : Math.min(schedule.after(tick.last), latest),
        silencedUntil: isSilenced ? stored?.last : undefined,
      };
    });
    [ticker.dueAt, ticker.lookedAt] = [dueAt, now];
    if (silencedUntil === undefined) return;
    this.services.log({
      level: 'warn',
      message: `a clock that ran ahead had silenced the schedule of ${type}, which now ticks again`,
      details: { silencedUntil: new Date(silencedUntil).toISOString() },
    });
  }

  /** Sends a tick to the next of this partition's tenants, and says where to go on. */
  private async sendToTenants(
    transaction: Transaction,
    ticker: Ticker,
    { at, after }: NonNullable<Tick['sending']>,
  ): Promise<Tick['sending']> {
    const selection = { after: after === undefined ? undefined : [after], limit: TICKS_AT_ONCE, maxBytes: Infinity };
    // An erasure that begins meanwhile must not miss these messages.
    await transaction.get(OWN.rules, FENCE);
    const rows = await firstPage(transaction.session, OWN.tenants, selection);
    for (const { value } of rows) {
      if (value.partition === this.services.partition && !value.isClosed)
        transaction.messages.push({ ...this.messageOf(ticker, at), tenant: value.name });
    }
    return rows.length === TICKS_AT_ONCE ? { at, after: rows.at(-1)?.key } : undefined;
  }

  /** A tick is its own cause. */
  private messageOf({ type, recipient, sender, shapeVersion }: Ticker, at: number): Message {
    const id = this.services.mintId();
    const origin = { sender, causeId: id, causeType: type, rootId: id, depth: 0 };
    return { id, type, recipient, shapeVersion, payload: {}, bytes: 2, at, scheduled: true, ...origin };
  }
}
