import type { Happening } from '../../runtime/tools-entry.js';
import type { Move } from './player.js';

/** Positions of moves. */
export type Thread = ReadonlySet<number>;

const NOTHING: Thread = new Set();

function isWithin(part: Thread, whole: Thread): boolean {
  for (const at of part) if (!whole.has(at)) return false;
  return true;
}

/** The longer of two threads, if it is the other one continued. */
export function joint(first: Thread, second: Thread): Thread | undefined {
  if (isWithin(first, second)) return second;
  return isWithin(second, first) ? first : undefined;
}

/** Follows which moves each record and message of a run rests on, so that a story can be told without its asides. */
export class Threads {
  /** By `collection/key`, or by a message's id. */
  private readonly behind = new Map<string, Thread>();

  constructor(private readonly moves: readonly Move[]) {}

  of(messageId: string): Thread {
    return this.behind.get(messageId) ?? NOTHING;
  }

  /** Takes in the moves from a position on, with what they caused, and gives all that those rest on. */
  follow(from: number, happenings: readonly Happening[]): Thread {
    const thread = new Set<number>();
    for (let at = from; at < this.moves.length; at++) thread.add(at);
    const restOn = (name: string): void => {
      for (const at of this.of(name)) thread.add(at);
    };
    for (const { entry, reads, changes } of happenings) {
      restOn(entry.messageId);
      for (const { read, keys } of reads) for (const key of keys) restOn(`${read.collection}/${key}`);
      for (const { collection, key } of changes) this.behind.set(`${collection}/${key}`, thread);
      for (const { id } of entry.produced) this.behind.set(id, thread);
    }
    return thread;
  }

  /** The thread's moves, under the same holds and, if time matters, by the same clock. */
  retell(thread: Thread, isTimed: boolean): Move[] {
    return this.moves.filter(
      ({ step }, at) => thread.has(at) || 'hold' in step || 'release' in step || (isTimed && 'advance' in step),
    );
  }
}
