import type { HandledMessage, Message, World } from '../../runtime/tools-entry.js';
import type { Move, Player, Story } from './player.js';
import type { Random } from './random.js';

/** Positions of moves. */
type MoveSet = ReadonlySet<number>;

const NOTHING: MoveSet = new Set();

/** The longer of two threads, if it is the other one continued. */
function supersetOf(first: MoveSet, second: MoveSet): MoveSet | undefined {
  const [smaller, larger] = first.size <= second.size ? [first, second] : [second, first];
  for (const at of smaller) if (!larger.has(at)) return undefined;
  return larger;
}

/** Follows which moves each record and message of a run rests on, so that a story can be told without its asides. */
class Dependencies {
  /** By `collection/key`, or by a message's id. */
  private readonly causesByName = new Map<string, MoveSet>();

  constructor(private readonly moves: readonly Move[]) {}

  of(messageId: string): MoveSet {
    return this.causesByName.get(messageId) ?? NOTHING;
  }

  /** Takes in the moves from a position on, with what they caused, and gives all that those rest on. */
  follow(from: number, handled: readonly HandledMessage[]): MoveSet {
    const causes = new Set<number>();
    for (let at = from; at < this.moves.length; at++) causes.add(at);
    const dependOn = (name: string): void => {
      for (const at of this.of(name)) causes.add(at);
    };
    for (const { entry, reads, changes } of handled) {
      dependOn(entry.messageId);
      for (const { read, keys } of reads) for (const key of keys) dependOn(`${read.collection}/${key}`);
      for (const { collection, key } of changes) this.causesByName.set(`${collection}/${key}`, causes);
      for (const { id } of entry.produced) this.causesByName.set(id, causes);
    }
    return causes;
  }

  /** The thread's moves, under the same holds and, if time matters, by the same clock. */
  movesIn(causes: MoveSet, isTimed: boolean): Move[] {
    return this.moves.filter(
      ({ step }, at) => causes.has(at) || 'hold' in step || 'release' in step || (isTimed && 'advance' in step),
    );
  }
}

interface Situation {
  /** How often runs have come upon it, and more for each that started from it. */
  visits: number;
  /** A way to it. */
  story: Story;
}

const VISITS_PER_START = 4;
/** The least worn of this many is chosen. */
const CANDIDATES = 4;
const LONGEST_STORY = 100;

/** The messages and tasks that are under way: one of each type. */
function underWay({ ledger }: World): Map<string, Message> {
  const found = new Map<string, Message>();
  for (const [party, positions] of ledger.queues)
    for (const message of positions.flatMap((position) => ledger.log[position - 1] ?? []))
      found.set(`${message.type} to ${party}`, message);
  for (const { message } of ledger.tasks.values()) found.set(message.type, message);
  return found;
}

function mayMatter({ entry: { kind, outcome } }: HandledMessage): boolean {
  return kind === 'command' ? outcome === 'accepted' : kind !== 'query' && kind !== 'projection';
}

/** How a handler ended, and roughly how much it did. */
function outcomeOf({ entry: { capability, type, code, produced }, changes }: HandledMessage): string {
  return `${capability} ${type} ${code} ${Math.min(3, changes.length)} ${produced.slice(0, 3).map((message) => message.type)}`;
}

/**
 * The situations that runs have been in, each with a short way to it. A situation is a handler ending in some way,
 * perhaps for the second or third time, or while some message is under way; or it is a timer that has fired while another message is under way. A run that starts from a rare one has
 * only the next piece of bad luck to find, and not all of them at once.
 */
export class Frontier {
  private readonly byName = new Map<string, Situation>();
  private readonly situations: Situation[] = [];

  /** Gives what one run calls after each turn, with that turn's happenings. */
  watch({ world, moves, idOrigins }: Player, random: Random): (handled: readonly HandledMessage[]) => void {
    const start = world.now;
    const dependencies = new Dependencies(moves);
    const counts = new Map<string, number>();
    const met = new Set<string>();
    const meet = (name: string, causes: MoveSet | undefined, isTimed = false): void => {
      if (met.has(name)) return;
      met.add(name);
      const known = this.byName.get(name);
      if (known) known.visits++;
      // Now and then a longer way is taken, for the sake of other values.
      const longest = known && !random.chance(0.05) ? known.story.moves.length - 1 : Infinity;
      if ((causes?.size ?? moves.length) > longest) return;
      const story = { start, idOrigins, moves: causes ? dependencies.movesIn(causes, isTimed) : [...moves] };
      if (!known) this.add(name, story);
      else if (story.moves.length <= longest) known.story = story;
    };
    let played = 0;
    return (all) => {
      const from = played;
      played = moves.length;
      const handled = all.filter(mayMatter);
      if (played === from || played > LONGEST_STORY) return;
      const causes = dependencies.follow(from, handled);
      const waiting = [...underWay(world)];
      const isTimed = waiting.some(([, message]) => message.scheduled);
      // A message that is about something else makes no new situation.
      const meetBeside = (name: string, own: MoveSet): void => {
        for (const [other, { id }] of waiting) {
          const both = met.has(`${name} ${other}`) ? undefined : supersetOf(own, dependencies.of(id));
          if (both) meet(`${name} ${other}`, both, isTimed);
        }
      };
      for (const outcome of handled.map(outcomeOf)) {
        const count = Math.min(3, (counts.get(outcome) ?? 0) + 1);
        counts.set(outcome, count);
        meet(`${outcome} ${count}`, count === 1 ? causes : undefined);
        meetBeside(outcome, causes);
      }
      for (const [name, { id, scheduled }] of waiting) if (scheduled) meetBeside(name, dependencies.of(id));
    };
  }

  choose(random: Random): Story | undefined {
    let best: Situation | undefined;
    for (let count = 0; count < CANDIDATES; count++) {
      const situation = random.pick(this.situations);
      if (!best || (situation && situation.visits < best.visits)) best = situation;
    }
    if (best) best.visits += VISITS_PER_START;
    return best?.story;
  }

  private add(name: string, story: Story): void {
    const situation = { visits: 1, story };
    this.byName.set(name, situation);
    this.situations.push(situation);
  }
}
