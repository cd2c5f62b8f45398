// One run: at each turn a caller, a consumer, the clock or a task gets to move.

import { TIMERS } from '../../runtime/spec-entry.js';
import type { PendingTask } from '../../runtime/tools-entry.js';
import { Callers } from './callers.js';
import { Clock } from './clock.js';
import type { Frontier } from './frontier.js';
import type { Novelty } from './inputs/novelty.js';
import type { Move, Player } from './player.js';
import type { Random } from './random.js';
import { chooseId, doubled } from './twins.js';

const MOST_TURNS = 400;
const MOST_FURTHER_TURNS = 16;

/** What runs learn from each other. */
export interface Experience {
  readonly novelty: Novelty;
  readonly frontier: Frontier;
}

type Turn = readonly [weight: () => number, take: () => Promise<unknown>];

/** Each run has a temper of its own, since a bug that needs much of one thing and none of another hides from an even mix. */
export class Scheduler {
  private readonly callers: Callers;
  private readonly clock: Clock;
  private readonly turns: readonly Turn[];
  private readonly failureRate: number;
  private readonly watch: ReturnType<Frontier['watch']>;
  private observed = 0;

  constructor(
    private readonly player: Player,
    private readonly random: Random,
    { novelty, frontier }: Experience,
  ) {
    const { world } = player;
    this.callers = new Callers(player, random, novelty);
    this.clock = new Clock(player, random);
    this.watch = frontier.watch(player, random);
    this.failureRate = random.pick([0, 0.15, 0.4]);
    const time = random.pick([0.3, 1, 2]);
    const holding = random.pick([0, 1, 2, 4]);
    const releasing = random.pick([0.3, 1, 2]);
    const tasks = random.pick([1, 4, 8]);
    const waiting = (): string[] => [...world.held].filter((party) => world.hasWaiting(party));
    const hasTasks = (): boolean => world.ledger.tasks.size > 0;
    const timerWouldWait = (): boolean =>
      world.held.size > 0 && [...world.ledger.timers.values()].some(({ recipient }) => world.held.has(recipient ?? ''));
    this.turns = [
      [() => 10, () => this.callers.call()],
      [() => 0.6, () => this.callers.repeat()],
      [() => (world.nextDueAt < Infinity ? time * (timerWouldWait() ? 3 : 1) : 0.15), () => this.clock.advance()],
      [() => holding / (1 + world.held.size), () => this.hold()],
      [() => waiting().length * releasing, () => player.add({ deliver: random.pick(waiting()) as string })],
      [() => waiting().length * releasing * 0.5, () => player.add({ release: random.pick(waiting()) as string })],
      [() => (hasTasks() ? tasks : 0), () => this.answerTask()],
      [() => (world.held.size > 0 || hasTasks() ? 0.4 : 0), () => player.quieten()],
    ];
  }

  /** From an empty store, or briefly on from where the moves of an earlier run lead. */
  async run(prefix: readonly Move[]): Promise<void> {
    const { player, random } = this;
    // Half of the time, the last few moves meet a consumer that is slower than it was.
    const heldFrom = random.chance(0.5) ? prefix.length - random.between(1, 3) : -1;
    const id = random.chance(0.3) ? chooseId(prefix, player.subject.lore.vocabulary, random) : undefined;
    for (const [at, move] of prefix.entries()) {
      if (at === heldFrom) await this.hold();
      const [step, twin] = doubled(move.step, id);
      await player.play({ ...move, step });
      this.observe();
      if (twin && (await player.add(twin))) this.observe();
    }
    const longest =
      prefix.length > 0 ? MOST_FURTHER_TURNS : Math.min(MOST_TURNS, 40 + 4 * player.subject.entryPoints.length);
    for (let turns = random.between(longest >> 2, longest); turns > 0; turns--) {
      await random.weighted(this.turns, ([weight]) => weight())?.[1]();
      this.observe();
    }
    await player.quieten();
    // What the remaining timers do counts too.
    for (let count = 0; count < 3 && (await this.clock.toLastTimer()); count++) await player.quieten();
  }

  private hold(): Promise<boolean> {
    const { random, player } = this;
    const { consumers } = player.subject;
    if (random.chance(0.1)) return player.add({ hold: consumers });
    if (random.chance(0.08)) return player.add({ hold: TIMERS });
    // Those who have just been busy, or have a timer coming, are the likeliest to get a message.
    const { ledger, journal } = player.world;
    const busy = journal.happenings.slice(-10).filter(({ decision }) => decision?.accepted);
    const likely = [...busy.map(({ entry }) => entry.capability), random.pick([...ledger.timers.values()])?.recipient];
    const party = random.chance(0.5) ? random.pick(consumers.filter((name) => likely.includes(name))) : undefined;
    return player.add({ hold: party ?? random.pick(consumers) ?? [] });
  }

  private answerTask(): Promise<boolean> {
    const { random, player } = this;
    const task = random.pick([...player.world.ledger.tasks.values()]) as PendingTask;
    if (random.chance(this.failureRate)) return player.answer(task, random.pick(['fail', 'fail', 'retry']));
    const endings = player.subject.endings.get(task.message.type)?.length ?? 1;
    return player.answer(task, random.chance(0.3) ? 0 : random.between(0, endings - 1));
  }

  private observe(): void {
    const happenings = this.player.world.journal.happenings.slice(this.observed);
    this.observed += happenings.length;
    for (const happening of happenings) {
      this.callers.observe(happening);
      this.clock.observe(happening);
    }
    this.watch(happenings);
  }
}
