// One run: at each turn a caller, a consumer, the clock or a task gets to move.
import { type CallStep, isObject, type Json, TIMERS } from '../../runtime/spec-entry.js';
import type { PendingTask } from '../../runtime/tools-entry.js';
import { Callers } from './callers.js';
import { Clock } from './clock.js';
import type { Frontier } from './frontier.js';
import type { NewIdOdds } from './inputs/choose.js';
import type { FieldKinds } from './inputs/field-kinds.js';
import { eachLeaf, mapLeaves } from './inputs/leaves.js';
import type { Move, Player } from './player.js';
import type { Random } from './random.js';

const MOST_TURNS = 400;
const MOST_FURTHER_TURNS = 16;

/** What later runs learn from earlier ones. */
export interface SearchState {
  readonly newIdOdds: NewIdOdds;
  readonly frontier: Frontier;
}

type Turn = readonly [weight: () => number, take: () => Promise<unknown>];

/** Each run draws its own weights, because a bug that needs much of one kind of move rarely shows in an even mix. */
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
    { newIdOdds, frontier }: SearchState,
  ) {
    const { world } = player;
    this.callers = new Callers(player, random, newIdOdds);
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
      [() => (world.held.size > 0 || hasTasks() ? 0.4 : 0), () => player.drain()],
    ];
  }

  /** Plays `prefix`, which comes from an earlier run, and then takes random turns: only a few if there was a prefix. */
  async run(prefix: readonly Move[]): Promise<void> {
    const { player, random } = this;
    // In half of the runs, a consumer is held during the last few moves of the prefix.
    const heldFrom = random.chance(0.5) ? prefix.length - random.between(1, 3) : -1;
    const id = random.chance(0.3) ? chooseId(prefix, player.subject.corpus.fieldKinds, random) : undefined;
    for (const [at, move] of prefix.entries()) {
      if (at === heldFrom) await this.hold();
      const [step, second] = duplicated(move.step, id);
      await player.play({ ...move, step });
      this.observe();
      if (second && (await player.add(second))) this.observe();
    }
    const longest =
      prefix.length > 0 ? MOST_FURTHER_TURNS : Math.min(MOST_TURNS, 40 + 4 * player.subject.entryPoints.length);
    for (let turns = random.between(longest >> 2, longest); turns > 0; turns--) {
      await random.weighted(this.turns, ([weight]) => weight())?.[1]();
      this.observe();
    }
    await player.drain();
    // The remaining timers may break an invariant too, so they are fired.
    for (let count = 0; count < 3 && (await this.clock.toLastTimer()); count++) await player.drain();
  }

  private hold(): Promise<boolean> {
    const { random, player } = this;
    const { consumers } = player.subject;
    if (random.chance(0.1)) return player.add({ hold: consumers });
    if (random.chance(0.08)) return player.add({ hold: TIMERS });
    // A consumer that has just been busy, or has a timer coming, is the likeliest to get a message.
    const { ledger, journal } = player.world;
    const busy = journal.handled.slice(-10).filter(({ decision }) => decision?.accepted);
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
    const handled = this.player.world.journal.handled.slice(this.observed);
    this.observed += handled.length;
    for (const message of handled) {
      this.callers.observe(message);
      this.clock.observe(message);
    }
    this.watch(handled);
  }
}

/** A copy with a similar but different id in place of `id`, or undefined if the value does not contain `id`. */
function withSecondId<T>(value: T, id: string): T | undefined {
  const second = id.replace(/\d?$/, (digit) => (digit ? String((Number(digit) + 5) % 10) : '2'));
  let mentions = false;
  const copy = mapLeaves(value, '', (_, leaf) => {
    mentions ||= leaf === id;
    return leaf === id ? second : leaf;
  });
  return mentions ? copy : undefined;
}

function withSecondItems(value: Json, id: string): Json {
  if (Array.isArray(value)) return [...value, ...value.flatMap((item: Json) => withSecondId([item], id) ?? [])];
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, withSecondItems(field as Json, id)]));
}

/** One of the ids or actors that the callers in these moves name. */
function chooseId(moves: readonly Move[], fieldKinds: FieldKinds, random: Random): string | undefined {
  const ids = new Set<string>();
  for (const { step } of moves)
    if ('dispatch' in step)
      eachLeaf(step, '', (name, leaf) => typeof leaf === 'string' && fieldKinds.about(name).isId && ids.add(leaf));
  return random.pick([...ids]);
}

/**
 * A short story has one of everything, but many bugs need two, such as a second order line or a second customer. So a
 * list that contains `id` gains an item with a second id, and any other command with `id` is repeated with it.
 */
function duplicated(step: Move['step'], id: string | undefined): [Move['step'], CallStep?] {
  if (id === undefined || !('dispatch' in step) || step.input === undefined) return [step];
  const input = withSecondItems(step.input, id);
  if (JSON.stringify(input) !== JSON.stringify(step.input)) return [{ ...step, input }];
  const second = withSecondId(step, id);
  return second ? [step, second] : [step];
}
