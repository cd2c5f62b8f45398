// The loops that run between `start` and `stop`. Processes share the partitions out among themselves by their heartbeats.
// Two may believe that they own one, which wastes work and does no harm: a cursor's commit lets only one of them through.
import { prune } from '../operations/prune.js';
import { upgradeForReading } from '../releases/read-schema.js';
import { Signal } from '../support/waiting.js';
import type { Engine } from './engine.js';
import { Loops } from './loops.js';
import { Worker } from './worker.js';

const EVERY_MS = { glance: 500, sharing: 2500, readSchema: 15_000, chores: 60_000 };
/** A process that has not been heard for this long is given no partition. */
const SILENT_MS = 12_000;
/** A partition has its chores done every time for this long after it had work. The others take turns. */
const ACTIVE_MS = 15 * 60_000;
const KEEPING = 'keeping the views for psql and BI tools';
const SHARING = 'sharing';

export class Background {
  private readonly loops: Loops;
  private readonly workers: Worker[] = [];
  private readonly resharing = new Signal();
  private stopListening: (() => void) | undefined;
  private isSharing = false;
  private isKeeping = false;
  private turn = 0;

  constructor(private readonly engine: Engine) {
    this.loops = new Loops(engine.services);
  }

  start(): void {
    this.addWorkers();
    this.stopListening = this.engine.services.store.listen((hint) => {
      const [subject = '', partition = '0'] = hint.split(' ');
      if (subject === SHARING) this.resharing.raise();
      else this.workers[Number(partition)]?.partition.services.hints.hear(subject);
    });
    this.loops.add('pruning and saving progress', new Signal(), () => this.doChores());
  }

  /** Once new views are built, so that the read schema shows none in part. It waits for no report that is using one. */
  async keepReadSchema(): Promise<void> {
    const { engine, loops } = this;
    if (this.isKeeping || engine.services.stopping.aborted || !engine.services.store.keepReadSchema) return;
    this.isKeeping = true;
    const report = (error: unknown): void => {
      if (!engine.services.stopping.aborted) loops.report(KEEPING, error);
    };
    const update = async (): Promise<void> =>
      engine.role === 'deploy' ? engine.readSchema.update().catch(report) : undefined;
    await update();
    let rounds = 0;
    loops.add(KEEPING, new Signal(), async () => {
      if (rounds++ > 0) await update();
      for (const { services } of engine.partitions)
        if (services.hints.role === 'owner' || rounds === 1) await upgradeForReading(services).catch(report);
      return EVERY_MS.readSchema;
    });
  }

  /** Once `stopping` has aborted. */
  async stopped(): Promise<void> {
    this.stopListening?.();
    await this.loops.work.settled();
  }

  /** The engine may have opened more partitions since the last call. */
  private addWorkers(): void {
    const { partitions } = this.engine;
    for (const partition of partitions.slice(this.workers.length)) {
      partition.services.hints.role = partitions.length > 1 ? 'standby' : 'owner';
      const worker = new Worker(partition, this.loops, () => this.isSharing);
      this.workers.push(worker);
      worker.start();
    }
    if (partitions.length === 1 || this.isSharing) return;
    this.isSharing = true;
    this.loops.add('sharing out partitions', this.resharing, () => this.share());
    this.loops.add('looking for work', new Signal(), () => this.glance());
  }

  private async glance(): Promise<number> {
    const glances = await this.engine.services.store.glance(this.workers.length);
    for (const [number, glance] of glances.entries()) this.workers[number]?.see(glance);
    return EVERY_MS.glance;
  }

  private async share(): Promise<number> {
    const { presence, services } = this.engine;
    if (!presence.delivers) {
      presence.delivers = true;
      await presence.announce(true);
      services.store.notify(SHARING);
    }
    // It also keeps the estimate of the store's time fresh, as the base's own polling would.
    await services.head([]);
    const heard = (await presence.alive()).filter(({ seenAt }) => seenAt > services.storeTime() - SILENT_MS);
    const ids = [...new Set([presence.id, ...heard.flatMap(({ deliverer }) => deliverer ?? [])])].sort();
    this.addWorkers();
    for (const [number, { partition }] of this.workers.entries()) {
      const { hints } = partition.services;
      const role = ids[number % ids.length] === presence.id ? 'owner' : 'standby';
      if (role === hints.role) continue;
      hints.role = role;
      hints.hear('log');
      hints.hear('timers');
    }
    return EVERY_MS.sharing;
  }

  private async doChores(): Promise<number> {
    this.addWorkers();
    const turn = this.turn++ % this.workers.length;
    for (const [number, { partition, activeAt }] of this.workers.entries()) {
      if (number !== turn && performance.now() - activeAt > ACTIVE_MS) continue;
      const chores = [
        () => partition.delivery.saveProgress(),
        async () => partition.ticks.endOthers(await this.engine.presence.peers()),
        () => prune(partition.services),
      ];
      for (const chore of chores)
        await chore().catch((error: unknown) => this.loops.report('pruning and saving progress', error));
    }
    return EVERY_MS.chores;
  }
}
