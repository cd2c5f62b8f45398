import { catalogOf } from '../../decide/catalog.js';
import type { Decision } from '../../decide/decide.js';
import { Failure } from '../../decide/failure.js';
import type { Handler } from '../../decide/handler.js';
import type { Consumer } from '../../delivery/consumer.js';
import type { Follower } from '../../delivery/follower.js';
import { Dispatcher } from '../../dispatch/dispatcher.js';
import { Engine } from '../../engine/engine.js';
import type { Outcome } from '../../spec/outcome.js';
import type { Registry } from '../../spec/registry.js';
import { memory } from '../../stores/memory/memory.js';
import { OWN, type PendingTask } from '../../stores/own-tables.js';
import { loadOne } from '../../stores/scan.js';
import type { Store, Stored } from '../../stores/store.js';
import { cached, type Fields } from '../../support/objects.js';
import { checkTaskResult, TASK_BUILD, type TaskResult } from '../../tasks/attempt.js';
import { releaseTimers } from '../../timers/timers.js';
import { type Given, Leaks } from '../leaks/leaks.js';
import { asMember, DEFAULT_TENANT, defaultTenant, ownTenant } from '../tenants.js';
import { Finding, neverSettles } from './finding.js';
import { checkInvariants, type Invariant } from './invariants.js';
import { type HandledMessage, Journal } from './journal.js';
import { Ledger } from './ledger.js';
import { AssumedMembers } from './membership.js';
import { type JsonFields, type TaskAnswer, type TaskStep, TIMERS } from './scenario.js';

/** The most deliveries in one `settle`. `maxDepth` stops an endless chain sooner; this stops one that branches. */
const MOST_DELIVERIES = 10_000;

export interface TaskGiven extends Given {
  /** The same without its sensitive values. */
  readonly open: Given;
}

const unrenamed = new WeakMap<Registry, Registry>();

/** A world starts empty, so it has no use for first names, and all that it stores and reports goes by today's. */
function withoutFirstNames(registry: Registry): Registry {
  return cached(unrenamed, registry, () => ({
    ...registry,
    capabilities: registry.capabilities.map(({ renamedFrom: _, facts, ...capability }) => ({
      ...capability,
      facts: facts.map(({ renamedFrom: _, ...fact }) => fact),
    })),
  }));
}

/** What a global task sends into a tenant goes to `$tenant`, or else to `usual`. */
function sendOf({ capability }: Handler, message: JsonFields, usual: string): Fields {
  const { [Object.hasOwn(message, '$type') ? '$type' : 'type']: type, $tenant, ...payload } = message;
  const needsTenant = capability.sends.some(({ name, intoTenant }) => intoTenant && name === type);
  return TASK_BUILD.send(type, payload, { tenant: $tenant ?? (needsTenant ? usual : undefined) });
}

function resultOf(handler: Handler, { send = [], fail, retry }: TaskAnswer, tenant = DEFAULT_TENANT): TaskResult {
  if (retry) return { failure: new Failure('task-failed', 'this attempt failed'), next: 'retry' };
  const sent = send.map((message) => sendOf(handler, message, tenant));
  return checkTaskResult(handler, fail ? TASK_BUILD.fail('task-failed') : TASK_BUILD.done({ send: sent }));
}

export interface Setting {
  readonly registry: Registry;
  readonly invariants: readonly Invariant[];
  readonly now: number;
  /** The tenant of a step that names none. */
  readonly tenant?: string | undefined;
  /** Whether actors may be members without a record, as in a scenario. */
  readonly assumesMembers?: boolean;
  /** An empty store, in place of `memory()`. */
  readonly store?: Store | undefined;
}

/** A task's answer in the form of a decision, in which to look for leaks. */
export function taskDecision(handler: Handler, answer: TaskAnswer): Decision {
  const result = resultOf(handler, answer);
  const messages = 'send' in result ? result.send : [];
  return { accepted: true, effects: { records: [], messages, bytes: 0 }, result: undefined };
}

/**
 * The real runtime, with a virtual clock, moved one message at a time. Nothing in it is random or runs
 * by itself. What is wrong with the system is thrown as a `Finding`.
 */
export class World {
  readonly ledger: Ledger;
  readonly journal: Journal;
  /** The `repeat` steps that were played last, with no other step between them. */
  readonly repeated: TaskStep[] = [];
  private readonly leaks: Leaks;
  /** The capabilities whose messages are held back, and `TIMERS` if timers are held too. */
  readonly held = new Set<string>();
  /** How often the invariants have been checked. */
  checks = 0;
  readonly tenant: string;
  /** The tenants that a call or a message has been for. */
  readonly usedTenants = new Set<string>();
  readonly assumed: AssumedMembers;
  now: number;
  private readonly engine: Engine;
  private readonly dispatcher: Dispatcher;
  private readonly invariants: readonly Invariant[];
  private checked: { readonly version: number; readonly now: number };
  private deadLetter: Finding | undefined;

  private constructor(
    readonly registry: Registry,
    { invariants, now, tenant, assumesMembers, store: plain = memory() }: Setting,
  ) {
    const ledger = new Ledger(catalogOf(registry));
    // Nothing runs side by side, so no commit meets a conflict and goes through `locked`.
    const store: Store = {
      ...plain,
      async commit(commit) {
        const versions = await plain.commit(commit);
        // The ledger gives each message its position at once, so the log must too.
        if (commit.messages?.length) await plain.sequence();
        ledger.note(commit);
        return versions;
      },
    };
    let messages = 0;
    this.ledger = ledger;
    this.invariants = invariants;
    this.now = now;
    this.tenant = tenant ?? defaultTenant(registry);
    this.assumed = new AssumedMembers(ledger);
    this.leaks = new Leaks(registry.actor);
    this.journal = new Journal(this.leaks);
    this.checked = { version: 0, now };
    this.engine = new Engine(
      {
        registry,
        store,
        clock: () => this.now,
        log: () => {},
        onTrace: (entry) => {
          if (entry.tenant !== undefined) this.usedTenants.add(entry.tenant);
          const { finding } = this.journal.add(entry, this.now, ledger.takeChanges());
          if (entry.outcome === 'dead-letter') this.deadLetter ??= finding;
        },
      },
      {
        // They rise, as real ones do, so that timers of one instant keep their order.
        mintId: () => `00000000-0000-7000-8000-${String(++messages).padStart(12, '0')}`,
        decide: this.journal.decide,
        newSecret: () => 'scenario',
      },
    );
    const { services, base, dispatcher } = this.engine;
    this.dispatcher =
      assumesMembers && registry.tenancy
        ? new Dispatcher(
            services,
            () => undefined,
            (job) => base.run(this.assumed.admit(job)),
          )
        : dispatcher;
  }

  /** Gives `work` a new world, and closes it afterwards. */
  static async with<T>(setting: Setting, work: (world: World) => Promise<T>): Promise<T> {
    const world = new World(withoutFirstNames(setting.registry), setting);
    try {
      await world.engine.opening();
      return await work(world);
    } finally {
      await world.engine.close();
    }
  }

  /** When the next timer or `every:` tick is due. */
  get nextDueAt(): number {
    return Math.min(this.ledger.nextTimerAt, this.engine.base.ticks.nextAt);
  }

  /** Whether `deliver` has anything to do. */
  hasWaiting(party: string): boolean {
    return party === TIMERS ? this.nextDueAt <= this.now : this.ledger.queues.has(party);
  }

  /** A crash is returned as the message's `finding` and not thrown, because a scenario may expect its code. */
  async call(
    kind: 'command' | 'query',
    type: string,
    input: unknown,
    given: unknown,
    named?: string,
  ): Promise<[Outcome, HandledMessage]> {
    const tenant = named ?? ownTenant(this.registry, given) ?? this.tenant;
    const actor = asMember(this.registry, given, tenant);
    const outcome = await this.dispatcher.answer({ kind, type, input, options: { actor, tenant } });
    return [outcome, this.journal.handled.at(-1) as HandledMessage];
  }

  /** Attempts a task now, ignoring its backoff, with `answer` in place of the task's function. */
  async attempt({ message }: PendingTask, answer: (given: TaskGiven) => TaskAnswer): Promise<void> {
    const stored = await loadOne(this.engine.services.store, OWN.tasks, message.id);
    await this.engine.base.tasks.attempt(stored as Stored<PendingTask>, async (handler, given) => {
      const answered = answer({ ...given, open: this.leaks.hide(handler, given) });
      this.leaks.watch(handler, given, () => taskDecision(handler, answered), { isPure: false });
      return resultOf(handler, answered, message.tenant ?? this.tenant);
    });
  }

  /** Delivers the next message that waits for a capability or, for `TIMERS`, up to `timers` of the due timers. */
  async deliver(party: string, timers = 1): Promise<void> {
    const { engine, ledger } = this;
    if (party === TIMERS)
      return engine.base.ticks.nextAt <= ledger.nextTimerAt
        ? engine.base.ticks.sendDue()
        : releaseTimers(engine.services, timers);
    const queue = ledger.queues.get(party) as number[];
    const position = queue.shift() as number;
    if (queue.length === 0) ledger.queues.delete(party);
    await this.step(engine.base.delivery.consumers.get(party) as Consumer, position);
  }

  /** Delivers all that is not held, in the order of the log. If that leaves nothing, it checks the invariants. */
  async settle(): Promise<void> {
    for (let deliveries = 0; ; deliveries++) {
      const [leak] = this.leaks.found;
      if (leak) throw new Finding(leak.headline, leak.detail);
      if (this.journal.blindWrite) throw this.journal.blindWrite;
      if (this.deadLetter) throw this.deadLetter;
      const party = this.nextParty();
      if (party === undefined) break;
      if (deliveries === MOST_DELIVERIES)
        throw neverSettles(`${MOST_DELIVERIES} messages were delivered with no caller and no time passing.`);
      await this.deliver(party, MOST_DELIVERIES);
    }
    for (const name of this.ledger.staleViews) {
      const projector = this.engine.base.views.projectors.get(name) as Follower;
      while (projector.isBehind(this.ledger.log.length)) await this.step(projector, this.ledger.log.length);
    }
    this.ledger.staleViews.clear();
    if (this.deadLetter) throw this.deadLetter;
    this.check();
  }

  /** Stops at each timer on the way, and settles there. It ends early, at a timer, after `mostStops` of them. */
  async advance(ms: number, mostStops = Infinity): Promise<void> {
    const end = this.now + ms;
    for (let stops = 0; this.now < end && stops < mostStops; stops++) {
      this.now = this.held.has(TIMERS) ? end : Math.min(end, this.nextDueAt);
      await this.settle();
    }
  }

  private nextParty(): string | undefined {
    let [next, earliest]: [string | undefined, number] = [undefined, Infinity];
    for (const [party, [position = Infinity]] of this.ledger.queues) {
      if (this.held.has(party) || position > earliest || (position === earliest && party > (next as string))) continue;
      [next, earliest] = [party, position];
    }
    return next ?? (!this.held.has(TIMERS) && this.hasWaiting(TIMERS) ? TIMERS : undefined);
  }

  private async step(follower: Follower, upTo: number): Promise<void> {
    const obstacle = await follower.step(upTo, this.engine.presence.lastSeen);
    if (obstacle) throw new Finding(`${follower.label} cannot go on`, obstacle === 'peer' ? '' : obstacle.detail);
  }

  private check(): void {
    const { ledger, now, checked } = this;
    if (this.invariants.length === 0 || (checked.version === ledger.version && checked.now === now)) return;
    if (ledger.queues.size > 0 || this.hasWaiting(TIMERS)) return;
    this.checked = { version: ledger.version, now };
    this.checks++;
    checkInvariants(this.invariants, ledger, now);
  }
}
