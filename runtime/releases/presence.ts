import type { Services } from '../services/services.js';
import { Unwritable } from '../stores/errors.js';
import { type Contract, type Deployed, type Heartbeat, OWN } from '../stores/own-tables.js';
import { loadOne, readAll } from '../stores/scan.js';
import type { Message } from '../stores/store.js';
import { own } from '../support/objects.js';
import { transact } from '../transaction/transact.js';
import { type Release, releaseOf, subjectOf } from './contract.js';

const HEARTBEAT_MS = 5000;
/** How long a process that died without a word is still waited for. */
const PRESUMED_ALIVE_MS = 30_000;
/** After an outage, how long the others are given to be heard again. */
const GRACE_MS = 3 * HEARTBEAT_MS;

/** The other releases that are running on this database. */
export class Peers {
  constructor(
    private readonly mine: Contract,
    readonly contracts: readonly Contract[],
  ) {}

  reactionsOf(capability: string): string[] {
    return this.contracts.flatMap(({ reactions }) => own(reactions, capability) ?? []);
  }

  handle(capability: string, message: Message): boolean {
    return message.recipient === null
      ? this.reactionsOf(capability).includes(message.type)
      : this.shapesOf(subjectOf(message)).length > 0;
  }

  shapesOf(subject: string): string[] {
    return this.contracts.flatMap(({ shapes }) => own(shapes, subject) ?? []);
  }

  knowOtherShape(subject: string): boolean {
    return this.shapesOf(subject).some((hash) => hash !== own(this.mine.shapes, subject));
  }
}

/** Announces what this process handles, so that no process with other code passes over a message that is meant for it. */
export class Presence {
  readonly identity: Deployed;
  lastSeen: Peers;
  private readonly release: Release;
  readonly id: string;
  /** Whether its heartbeats offer to share in the partitions' delivery. */
  delivers = false;
  private readonly contracts = new Map<string, Contract>();
  /** The last time that anyone is known to have reached the store before a gap, and when the gap was over. */
  private gap: { readonly from: number; readonly to: number } | undefined;
  private lastBeat: number | undefined;
  private timer: NodeJS.Timeout | undefined;
  private beating: Promise<void> | undefined;

  constructor(
    private readonly services: Services,
    code?: string,
  ) {
    this.release = releaseOf(services.catalog);
    const rules = [...services.catalog.collections.values()].flatMap((collection) => [...collection.rules.keys()]);
    this.identity = { contract: this.release.hash, code, rules };
    this.lastSeen = new Peers(this.release.contract, []);
    this.id = crypto.randomUUID();
  }

  async alive(): Promise<Heartbeat[]> {
    const beats = await readAll(this.services.store, OWN.processes);
    const deadline = this.lastContact(beats) - PRESUMED_ALIVE_MS;
    return [...beats.values()].filter(({ seenAt }) => seenAt > deadline);
  }

  /** To be asked after the head of the log, and before acting on what lies below it. */
  async peers(): Promise<Peers> {
    const { store } = this.services;
    const alive = await this.alive();
    const hashes = [...new Set(alive.map(({ contract }) => contract))].filter((hash) => hash !== this.release.hash);
    for (const hash of hashes) {
      const contract = this.contracts.get(hash) ?? (await loadOne(store, OWN.contracts, hash))?.value;
      if (contract) this.contracts.set(hash, contract);
    }
    this.lastSeen = new Peers(
      this.release.contract,
      hashes.flatMap((hash) => this.contracts.get(hash) ?? []),
    );
    return this.lastSeen;
  }

  /** Whether a message waits or fails depends on the peers. `lastSeen` may be old, so before either they are read afresh. */
  async confirm<T extends object>(open: (peers: Peers) => T): Promise<T> {
    const opened = open(this.lastSeen);
    return 'value' in opened ? opened : open(await this.peers());
  }

  /** A release that `ranBefore` may start on a database that takes no writes, to answer queries. */
  async announce(ranBefore = false): Promise<void> {
    if (this.services.stopping.aborted) return;
    await this.beat().catch((error: unknown) => {
      if (!ranBefore || !(error instanceof Unwritable)) throw error;
    });
    this.timer ??= setInterval(() => {
      // When the store is away, the background loops log that already.
      this.beating ??= this.beat()
        .catch(() => {})
        .finally(() => {
          this.beating = undefined;
        });
    }, HEARTBEAT_MS).unref();
  }

  async withdraw(): Promise<void> {
    if (!this.timer) return;
    clearInterval(this.timer);
    await this.beating;
    await this.write(undefined);
  }

  /** The time against which heartbeats are judged. Nobody can beat during an outage, so it stands still through one. */
  private lastContact(beats: ReadonlyMap<string, Heartbeat>): number {
    const now = this.services.storeTime();
    const heard = beats.get(this.id)?.seenAt ?? Math.max(0, ...[...beats.values()].map(({ seenAt }) => seenAt));
    this.noteGap(heard || now, now);
    return this.gap && now < this.gap.to + GRACE_MS ? this.gap.from : now;
  }

  private noteGap(from: number, now: number): void {
    if (now - from <= 2 * HEARTBEAT_MS) return;
    this.gap = { from: this.gap && from < this.gap.to + GRACE_MS ? Math.min(from, this.gap.from) : from, to: now };
  }

  private async beat(): Promise<void> {
    const seenAt = this.services.storeTime();
    await this.write({ ...this.identity, seenAt, deliverer: this.delivers ? this.id : undefined });
    this.noteGap(this.lastBeat ?? seenAt, this.services.storeTime());
    this.lastBeat = seenAt;
  }

  private async write(heartbeat: Heartbeat | undefined): Promise<void> {
    await transact(this.services, async (transaction) => transaction.set(OWN.processes, this.id, heartbeat));
  }
}
