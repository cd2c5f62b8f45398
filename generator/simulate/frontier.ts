import { isCallStep, isObject } from '../../runtime/spec-entry.js';
import type { HandledMessage, Message, World } from '../../runtime/tools-entry.js';
import type { Move, Player, Story } from './player.js';
import type { Random } from './random.js';

/** Some of a run's moves, given by their positions. */
type MoveSet = ReadonlySet<number>;

const NOTHING: MoveSet = new Set();

/** The set that contains the other one, if either does. */
function supersetOf(first: MoveSet, second: MoveSet): MoveSet | undefined {
  const [smaller, larger] = first.size <= second.size ? [first, second] : [second, first];
  for (const at of smaller) if (!larger.has(at)) return undefined;
  return larger;
}

/** Tracks which moves each record and message depends on, so that a story can leave the unrelated moves out. */
class Dependencies {
  /** A record is named `collection/key`, after its tenant if it has one, and a message by its id. */
  private readonly causesByName = new Map<string, MoveSet>();

  constructor(
    private readonly moves: readonly Move[],
    /** The collection of members, which every call in a tenant reads. */
    private readonly members: string | undefined,
  ) {}

  of(messageId: string): MoveSet {
    return this.causesByName.get(messageId) ?? NOTHING;
  }

  /** Records what the moves from position `from` on caused. Returns them, with the earlier moves that they need. */
  follow(from: number, handled: readonly HandledMessage[]): MoveSet {
    const causes = new Set<number>();
    for (let at = from; at < this.moves.length; at++) causes.add(at);
    const dependOn = (name: string): void => {
      for (const at of this.of(name)) causes.add(at);
    };
    for (const { step } of this.members ? this.moves.slice(from) : [])
      if (isCallStep(step) && isObject(step.actor)) dependOn(`${step.tenant} ${this.members}/${step.actor.id}`);
    for (const { entry, reads, changes } of handled) {
      dependOn(entry.messageId);
      for (const { collection, keys } of reads)
        for (const key of keys) for (const tenant of ['', entry.tenant]) dependOn(`${tenant} ${collection}/${key}`);
      for (const { collection, key, tenant = '' } of changes)
        this.causesByName.set(`${tenant} ${collection}/${key}`, causes);
      for (const { id } of entry.produced) this.causesByName.set(id, causes);
    }
    return causes;
  }

  /** The given moves, with every hold and release and, if time matters, every advance of the clock. */
  movesIn(causes: MoveSet, isTimed: boolean): Move[] {
    return this.moves.filter(
      ({ step }, at) => causes.has(at) || 'hold' in step || 'release' in step || (isTimed && 'advance' in step),
    );
  }
}

interface Situation {
  /** How often runs have reached it. A run that starts from it counts as several visits. */
  visits: number;
  story: Story;
}

const VISITS_PER_START = 4;
/** A run starts from the least visited of this many randomly drawn situations. */
const CANDIDATES = 4;
const LONGEST_STORY = 100;

/** One waiting message for each type and recipient, and one pending task for each type. */
function pendingMessages({ ledger }: World): Map<string, Message> {
  const found = new Map<string, Message>();
  for (const [party, positions] of ledger.queues)
    for (const message of positions.flatMap((position) => ledger.log[position - 1] ?? []))
      found.set(`${message.type} to ${party}`, message);
  for (const { message } of ledger.tasks.values()) found.set(message.type, message);
  return found;
}

function mayChangeState({ entry: { kind, outcome } }: HandledMessage): boolean {
  return kind === 'command' ? outcome === 'accepted' : kind !== 'query' && kind !== 'projection';
}

/** How a handler ended, and roughly how much it did. */
function outcomeOf({ entry: { capability, type, code, produced }, changes }: HandledMessage): string {
  return `${capability} ${type} ${code} ${Math.min(3, changes.length)} ${produced.slice(0, 3).map((message) => message.type)}`;
}

/**
 * The situations that runs have reached, each with a short story that leads to it. A situation is a handler's outcome
 * (for the first, second or third time), or an outcome or fired timer while some other message waits. A bug may need
 * several unlikely events in a row, and a run that starts from a rare situation has only the next one to find.
 */
export class Frontier {
  private readonly situations = new Map<string, Situation>();

  /** Returns a function for one run to call after each turn, with the messages handled in that turn. */
  watch({ world, moves, idOrigins }: Player, random: Random): (handled: readonly HandledMessage[]) => void {
    const start = world.now;
    const { tenancy } = world.registry;
    const dependencies = new Dependencies(moves, tenancy && 'members' in tenancy ? tenancy.members : undefined);
    const counts = new Map<string, number>();
    const visited = new Set<string>();
    const visit = (name: string, causes: MoveSet | undefined, isTimed = false): void => {
      if (visited.has(name)) return;
      visited.add(name);
      const known = this.situations.get(name);
      if (known) known.visits++;
      // The shortest story is kept, but now and then a longer one replaces it, so that the values vary.
      const longest = known && !random.chance(0.05) ? known.story.moves.length - 1 : Infinity;
      if ((causes?.size ?? moves.length) > longest) return;
      const story = { start, idOrigins, moves: causes ? dependencies.movesIn(causes, isTimed) : [...moves] };
      if (!known) this.situations.set(name, { visits: 1, story });
      else if (story.moves.length <= longest) known.story = story;
    };
    let played = 0;
    return (all) => {
      const from = played;
      played = moves.length;
      const handled = all.filter(mayChangeState);
      if (played === from || played > LONGEST_STORY) return;
      const causes = dependencies.follow(from, handled);
      const waiting = [...pendingMessages(world)];
      const isTimed = waiting.some(([, message]) => message.scheduled);
      // A waiting message makes a new situation only if it stems from the same moves.
      const visitWithPending = (name: string, own: MoveSet): void => {
        for (const [other, { id }] of waiting) {
          const both = visited.has(`${name} ${other}`) ? undefined : supersetOf(own, dependencies.of(id));
          if (both) visit(`${name} ${other}`, both, isTimed);
        }
      };
      for (const outcome of handled.map(outcomeOf)) {
        const count = Math.min(3, (counts.get(outcome) ?? 0) + 1);
        counts.set(outcome, count);
        visit(`${outcome} ${count}`, count === 1 ? causes : undefined);
        visitWithPending(outcome, causes);
      }
      for (const [name, { id, scheduled }] of waiting) if (scheduled) visitWithPending(name, dependencies.of(id));
    };
  }

  choose(random: Random): Story | undefined {
    const all = [...this.situations.values()];
    let best: Situation | undefined;
    for (let count = 0; count < CANDIDATES; count++) {
      const situation = random.pick(all);
      if (!best || (situation && situation.visits < best.visits)) best = situation;
    }
    if (best) best.visits += VISITS_PER_START;
    return best?.story;
  }
}
