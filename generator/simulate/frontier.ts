import type { Happening, Message, World } from '../../runtime/tools-entry.js';
import type { Player, Story } from './player.js';
import type { Random } from './random.js';
import { joint, type Thread, Threads } from './threads.js';

interface Situation {
  /** How often runs have come upon it, and more for each that started from it. */
  wear: number;
  /** A way to it. */
  story: Story;
}

const WEAR_OF_A_START = 4;
/** The least worn of this many is chosen. */
const CONTENDERS = 4;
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

function mayMatter({ entry: { kind, outcome } }: Happening): boolean {
  return kind === 'command' ? outcome === 'accepted' : kind !== 'query' && kind !== 'projection';
}

/** How a handler ended, and roughly how much it did. */
function endingOf({ entry: { capability, type, code, produced }, changes }: Happening): string {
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
  watch({ world, moves, births }: Player, random: Random): (happenings: readonly Happening[]) => void {
    const start = world.now;
    const threads = new Threads(moves);
    const counts = new Map<string, number>();
    const met = new Set<string>();
    const meet = (name: string, thread: Thread | undefined, isTimed = false): void => {
      if (met.has(name)) return;
      met.add(name);
      const known = this.byName.get(name);
      if (known) known.wear++;
      // Now and then a longer way is taken, for the sake of other values.
      const longest = known && !random.chance(0.05) ? known.story.moves.length - 1 : Infinity;
      if ((thread?.size ?? moves.length) > longest) return;
      const story = { start, births, moves: thread ? threads.retell(thread, isTimed) : [...moves] };
      if (!known) this.add(name, story);
      else if (story.moves.length <= longest) known.story = story;
    };
    let played = 0;
    return (all) => {
      const from = played;
      played = moves.length;
      const happenings = all.filter(mayMatter);
      if (played === from || played > LONGEST_STORY) return;
      const thread = threads.follow(from, happenings);
      const waiting = [...underWay(world)];
      const isTimed = waiting.some(([, message]) => message.scheduled);
      // A message that is about something else makes no new situation.
      const meetBeside = (name: string, own: Thread): void => {
        for (const [other, { id }] of waiting) {
          const both = met.has(`${name} ${other}`) ? undefined : joint(own, threads.of(id));
          if (both) meet(`${name} ${other}`, both, isTimed);
        }
      };
      for (const ending of happenings.map(endingOf)) {
        const count = Math.min(3, (counts.get(ending) ?? 0) + 1);
        counts.set(ending, count);
        meet(`${ending} ${count}`, count === 1 ? thread : undefined);
        meetBeside(ending, thread);
      }
      for (const [name, { id, scheduled }] of waiting) if (scheduled) meetBeside(name, threads.of(id));
    };
  }

  choose(random: Random): Story | undefined {
    let best: Situation | undefined;
    for (let count = 0; count < CONTENDERS; count++) {
      const situation = random.pick(this.situations);
      if (!best || (situation && situation.wear < best.wear)) best = situation;
    }
    if (best) best.wear += WEAR_OF_A_START;
    return best?.story;
  }

  private add(name: string, story: Story): void {
    const situation = { wear: 1, story };
    this.byName.set(name, situation);
    this.situations.push(situation);
  }
}
