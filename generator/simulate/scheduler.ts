// One run: at each turn a caller, a consumer, the clock or a task gets to move.
import type { PendingTask } from '../../runtime/delivery/task-records.js';
import type { Actor } from '../../runtime/registry.js';
import type { Happening } from '../../runtime/testing/scenarios/journal.js';
import { type CallStep, TIMERS } from '../../runtime/testing/scenarios/scenario.js';
import type { World } from '../../runtime/testing/scenarios/world.js';
import { Clock } from './clock.js';
import { draftCall } from './inputs/calls.js';
import type { Sources } from './inputs/choose.js';
import type { Novelty } from './inputs/novelty.js';
import { Pools } from './inputs/pools.js';
import { ACTOR_ID, keyName } from './inputs/vocabulary.js';
import type { Player } from './player.js';
import type { Random } from './random.js';
import type { EntryPoint } from './subject.js';

/** A refused command changes nothing, so a turn may try several inputs. */
const DRAFTS_PER_TURN = 3;
const MOST_TURNS = 400;

interface Appetite {
  readonly entry: EntryPoint;
  readonly weight: number;
  /** Once it has been accepted this often, it is seldom tried. */
  left: number;
}

type Turn = readonly [weight: () => number, take: () => Promise<unknown>];

/** Every run has a temper of its own, since a bug that needs ten of one thing and none of another hides from an even mix. */
export class Scheduler {
  private readonly world: World;
  private readonly sources: Sources;
  private readonly clock: Clock;
  private readonly appetites: readonly Appetite[];
  private readonly turns: readonly Turn[];
  private readonly failureRate: number;
  private readonly commands: CallStep[] = [];
  private observed = 0;

  constructor(
    private readonly player: Player,
    private readonly random: Random,
    novelty: Novelty,
  ) {
    const { world, subject } = player;
    const { lore, entryPoints } = subject;
    this.world = world;
    this.sources = { lore, pools: new Pools(lore.vocabulary), novelty, random };
    this.clock = new Clock(player, random);
    this.appetites = entryPoints.map((entry) => ({
      entry,
      weight: entry.kind === 'query' ? 0.2 : random.pick([0.1, 1, 1, 1, 3]),
      left: random.pick([1, 1, 2, 2, 4, 8, Infinity]),
    }));
    this.failureRate = random.pick([0, 0.15, 0.4]);
    const [time, holding, releasing, tasks] = [
      random.pick([0.3, 1, 2]),
      random.pick([0, 1, 2, 4]),
      random.pick([0.3, 1, 2]),
      random.pick([1, 4, 8]),
    ];
    const waiting = (): string[] => [...world.held].filter((party) => world.hasWaiting(party));
    const hasTasks = (): boolean => world.ledger.tasks.size > 0;
    this.turns = [
      [() => 10, () => this.call()],
      [() => (this.commands.length > 0 ? 0.6 : 0), () => player.add(random.recent(this.commands) as CallStep)],
      [() => (world.nextDueAt < Infinity ? time : 0.15), () => this.clock.advance()],
      [() => holding / (1 + world.held.size), () => this.hold()],
      [() => waiting().length * releasing, () => player.add({ deliver: random.pick(waiting()) as string })],
      [() => waiting().length * releasing * 0.5, () => player.add({ release: random.pick(waiting()) as string })],
      [() => (hasTasks() ? tasks : 0), () => this.answerTask()],
      [() => (world.held.size > 0 || hasTasks() ? 0.4 : 0), () => player.quieten()],
    ];
  }

  async run(): Promise<void> {
    const { player, random } = this;
    const longest = Math.min(MOST_TURNS, 60 + 5 * this.appetites.length);
    for (let turns = random.between(longest >> 2, longest); turns > 0; turns--) {
      await random.weighted(this.turns, ([weight]) => weight())?.[1]();
      this.observe();
    }
    await player.quieten();
    // What the remaining timers do counts too.
    for (let count = 0; count < 3 && (await this.clock.toLastTimer()); count++) await player.quieten();
  }

  private async call(): Promise<void> {
    const { player, sources } = this;
    const appetite = this.random.weighted(this.appetites, ({ weight, left }) => (left > 0 ? weight : weight / 20));
    for (let drafts = 0; appetite && drafts < DRAFTS_PER_TURN; drafts++) {
      const { step, choices } = draftCall(appetite.entry, sources, this.world.now);
      const accepted = await player.add(step);
      sources.novelty.learn(choices, accepted);
      if (!accepted) continue;
      appetite.left--;
      const actor = (step.actor ?? undefined) as Actor | undefined;
      sources.pools.add([step.input, player.moves.at(-1)?.result], actor);
      if ('query' in step) return;
      this.commands.push(step);
      if (actor) sources.pools.actors.push(actor);
      return;
    }
  }

  private hold(): Promise<boolean> {
    const { random, player } = this;
    const { consumers } = player.subject;
    if (random.chance(0.1)) return player.add({ hold: consumers });
    return player.add({ hold: random.chance(0.08) ? TIMERS : (random.pick(consumers) ?? []) });
  }

  private answerTask(): Promise<boolean> {
    const { random, player } = this;
    const task = random.pick([...this.world.ledger.tasks.values()]) as PendingTask;
    if (random.chance(this.failureRate)) return player.answer(task, random.pick(['fail', 'fail', 'retry']));
    const endings = player.subject.endings.get(task.message.type)?.length ?? 1;
    return player.answer(task, random.chance(0.3) ? 0 : random.between(0, endings - 1));
  }

  /** Takes what the last turn wrote and said into the pools. */
  private observe(): void {
    const { happenings } = this.world.journal;
    const { pools } = this.sources;
    for (; this.observed < happenings.length; this.observed++) {
      const { entry, decision, at } = happenings[this.observed] as Happening;
      if (!decision?.accepted || entry.kind === 'query') continue;
      const actor = ((this.player.roots.get(entry.rootId)?.step as CallStep | undefined)?.actor ?? undefined) as
        | Actor
        | undefined;
      if (actor && entry.kind === 'command') pools.add({ [ACTOR_ID]: actor.id }, actor);
      for (const { collection, key, value } of decision.effects.records)
        pools.add([{ [keyName(collection)]: key }, value], actor);
      for (const message of decision.effects.messages) {
        pools.add(message.payload, actor);
        if (message.at) this.clock.noteTimer(message.type, Date.parse(message.at) - at);
      }
    }
  }
}
