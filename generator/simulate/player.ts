import {
  type CallStep,
  type DeliveryStep,
  isCallStep,
  type Json,
  partiesOf,
  plain,
  type TaskAnswer,
  type TaskStep,
} from '../../runtime/spec-entry.js';
import {
  callOf,
  Finding,
  type HandledMessage,
  type PendingTask,
  playDelivery,
  repeatTask,
  taskOf,
  World,
} from '../../runtime/tools-entry.js';
import { draftSends } from './inputs/answers.js';
import type { Subject } from './subject.js';

const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;

/** Removing a step changes the ids that `d.id()` gives later, so ids are matched across replays by their origin. */
class IdOrigins {
  private readonly origins = new Map<string, string>();
  private readonly ids = new Map<string, string>();
  private readonly counts = new Map<string, number>();
  private noted = 0;

  has(id: string): boolean {
    return this.origins.has(id);
  }

  /** Records the origin of each new id. `tagOf` gives the tag of the move that started a chain of messages. */
  note(handled: readonly HandledMessage[], tagOf: (rootId: string) => number | undefined): void {
    for (; this.noted < handled.length; this.noted++) {
      const { entry, freshIds } = handled[this.noted] as HandledMessage;
      for (const id of freshIds) {
        const source = `${tagOf(entry.rootId)} ${entry.capability} ${entry.type}`;
        const count = (this.counts.get(source) ?? 0) + 1;
        this.counts.set(source, count);
        this.origins.set(id, `${source} ${count}`);
        this.ids.set(`${source} ${count}`, id);
      }
    }
  }

  /** Puts this replay's ids into a value from an earlier one. Undefined if one of those ids does not exist yet. */
  translate<T>(value: T, earlier: IdOrigins): T | undefined {
    if (earlier.origins.size === 0) return value;
    let isKnown = true;
    const text = JSON.stringify(value).replace(UUID, (id) => {
      const origin = earlier.origins.get(id);
      const current = origin === undefined ? id : this.ids.get(origin);
      isKnown &&= current !== undefined;
      return current ?? id;
    });
    return isKnown ? JSON.parse(text) : undefined;
  }
}

/** How a task's attempt goes: one of its endings, by position, or a failure. */
export type TaskOutcome = number | 'retry' | 'fail';

/** A step of a scenario, with what it takes to play it again after other steps have changed. */
export interface Move {
  /** Identifies the move, even after shrinking has removed or reordered others. */
  readonly tag: number;
  readonly step: CallStep | TaskStep | DeliveryStep | { readonly advance: number };
  /** Set for a task: the tag of the command that led to it. */
  readonly rootTag?: number | undefined;
  readonly outcome?: TaskOutcome;
  readonly result?: unknown;
  /** True for a release that leaves nothing held. */
  readonly releasesAll?: boolean;
}

export interface Story {
  readonly start: number;
  readonly moves: readonly Move[];
  readonly idOrigins: IdOrigins;
}

export interface FailingStory extends Story {
  readonly finding: Finding;
}

/** One `advance` ends after this many timers, so that a recurring one costs a bounded time. */
const MOST_STOPS = 40;
const MOST_TASKS_AT_ONCE = 100;
/** Tasks may lead to further tasks, as in polling. Past this many in a row, each of their endings is tried in turn. */
const SHORT_CHAIN = 5;
/** A chain that no ending has stopped by now is repeated, until it ends or shows that it never will. */
const LONGEST_CHAIN = 60;

/** Plays moves as a scenario would. It keeps those that had an effect, and drops the others. */
export class Player {
  readonly moves: Move[] = [];
  readonly idOrigins = new IdOrigins();
  /** The move of each call from outside, by the id of its message. */
  readonly roots = new Map<string, Move>();

  constructor(
    readonly subject: Subject,
    readonly world: World,
    /** The story that the moves come from, if they are not new. */
    private readonly earlier: Story | undefined,
    private lastTag = Math.max(0, ...(earlier?.moves.map(({ tag }) => tag) ?? [])),
  ) {}

  /** Plays a new move, and says whether it had an effect. */
  add(step: Move['step']): Promise<boolean> {
    return this.play({ tag: ++this.lastTag, step });
  }

  answer(task: PendingTask, outcome: TaskOutcome, repeat = false): Promise<boolean> {
    const rootTag = this.roots.get(task.message.rootId)?.tag;
    return this.play({ tag: ++this.lastTag, step: { task: task.message.type, repeat }, rootTag, outcome });
  }

  async play(move: Move): Promise<boolean> {
    const { step } = move;
    try {
      let played: boolean;
      if ('advance' in step) played = await this.advance(move, step.advance);
      else if ('task' in step) played = await this.attempt(move, step);
      else if (isCallStep(step)) played = await this.call(move, step);
      else played = await this.deliver(move, step);
      if (played && !('task' in step && step.repeat)) this.world.repeated.length = 0;
      if (played) await this.world.settle();
      return played;
    } finally {
      this.idOrigins.note(this.world.journal.handled, (rootId) => this.roots.get(rootId)?.tag);
    }
  }

  /** Delivers every message and ends every task, so that every invariant is checked. */
  async drain(): Promise<void> {
    await this.add({ release: [...this.world.held] });
    let chain = 0;
    // Each type of task goes through its own endings, however the types alternate.
    const turns = new Map<string, number>();
    for (let count = 0; count < MOST_TASKS_AT_ONCE; count++) {
      const before = this.world.ledger.tasks.size;
      // Taking the newest task follows one chain of tasks to its end.
      const task = [...this.world.ledger.tasks.values()].at(-1);
      if (!task) return;
      const { type } = task.message;
      const turn = chain < SHORT_CHAIN ? 0 : (turns.get(type) ?? 0) + 1;
      turns.set(type, turn);
      await this.answer(task, turn % (this.subject.endings.get(type)?.length ?? 1), chain >= LONGEST_CHAIN);
      chain = this.world.ledger.tasks.size < before ? 0 : chain + 1;
    }
  }

  private async call(move: Move, given: CallStep): Promise<boolean> {
    const step = this.earlier ? this.idOrigins.translate(given, this.earlier.idOrigins) : given;
    if (!step) return false;
    const [outcome, { entry, finding }] = await callOf(this.world, step);
    if (!outcome.ok && !finding) return false;
    const played = { tag: move.tag, step, result: outcome.ok ? outcome.result : undefined };
    this.moves.push(played);
    this.roots.set(entry.rootId, played);
    if (finding) throw finding;
    return true;
  }

  private async advance({ tag }: Move, ms: number): Promise<boolean> {
    const from = this.world.now;
    try {
      await this.world.advance(ms, MOST_STOPS);
    } finally {
      if (ms > 0) this.moves.push({ tag, step: { advance: this.world.now - from } });
    }
    return ms > 0;
  }

  private async deliver({ tag }: Move, given: DeliveryStep): Promise<boolean> {
    const { world } = this;
    let step = given;
    if ('deliver' in given) {
      if (!world.held.has(given.deliver) || !world.hasWaiting(given.deliver)) return false;
    } else {
      const isHold = 'hold' in given;
      const changed = [...new Set(partiesOf(isHold ? given.hold : given.release))].filter(
        (party) => world.held.has(party) !== isHold,
      );
      if (changed.length === 0) return false;
      const parties = changed.length === 1 ? (changed[0] as string) : changed;
      step = isHold ? { hold: parties } : { release: parties };
    }
    const releasesAll = 'release' in step && partiesOf(step.release).length === world.held.size;
    this.moves.push({ tag, step, releasesAll });
    return playDelivery(world, step);
  }

  private async attempt(move: Move, { task: type, repeat }: TaskStep): Promise<boolean> {
    const { world, subject } = this;
    const { tag, rootTag, outcome = 0 } = move;
    const pending = [...world.ledger.tasks.values()].filter(({ message }) => message.type === type);
    const meant = pending.find(({ message }) => this.roots.get(message.rootId)?.tag === rootTag);
    if (!meant) return false;
    const { tenant, payload } = meant.message;
    const chosen: TaskStep = {
      task: type,
      ...(tenant && { tenant }),
      ...(meant !== pending[0] && { input: plain(payload) as Json }),
    };
    const task = taskOf(world, chosen) as PendingTask;
    const spec = subject.tasks.get(type);
    // Without `onFailure`, a task that fails for good is meant to become a dead letter.
    const isFinal = outcome === 'fail' || (outcome === 'retry' && task.attempts + 1 >= (spec?.attempts ?? 0));
    if (isFinal && !spec?.onFailure) return false;
    const at = this.moves.push({ ...move, step: chosen }) - 1;
    await world.attempt(task, (given) => {
      const ending = typeof outcome === 'number' ? (subject.endings.get(type)?.[outcome] ?? []) : [];
      const send = draftSends(subject.corpus, ending, given, tag, world.now);
      const answer: TaskAnswer = typeof outcome === 'string' ? { [outcome]: true } : send.length > 0 ? { send } : {};
      this.moves[at] = { ...move, step: { ...chosen, ...answer, ...(repeat && { repeat }) } };
      return answer;
    });
    await repeatTask(world, this.moves[at]?.step as TaskStep);
    return true;
  }
}

/** Runs `work` in a new world, starting at a time or as an earlier story did. Undefined when nothing was found. */
export function withPlayer(
  subject: Subject,
  from: Story | number,
  work: (player: Player) => Promise<void>,
): Promise<FailingStory | undefined> {
  const [start, earlier] = typeof from === 'number' ? [from] : [from.start, from];
  return World.with({ ...subject, now: start }, async (world) => {
    const player = new Player(subject, world, earlier);
    try {
      await work(player);
      return undefined;
    } catch (finding) {
      if (finding instanceof Finding) return { start, moves: player.moves, idOrigins: player.idOrigins, finding };
      throw finding;
    }
  });
}
