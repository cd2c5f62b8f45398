import type { TraceEntry } from '../../api/runtime.js';
import type { Decision, decide } from '../../decide/decide.js';
import { asFailure } from '../../decide/failure.js';
import type { KeysRead } from '../../decide/reads.js';
import { deriveId } from '../../support/ids.js';
import { findBlindWrite, unreadChanges } from '../blind-writes.js';
import type { Leaks } from '../leaks/leaks.js';
import { type Finding, findingIn } from './finding.js';
import type { Change } from './ledger.js';

export interface HandledMessage {
  readonly entry: TraceEntry;
  /** When it was handled, by the virtual clock. */
  readonly at: number;
  /** Absent for a task, a projection, and where the runtime refused the message itself. */
  readonly decision: Decision | undefined;
  readonly reads: readonly KeysRead[];
  readonly changes: readonly Change[];
  /** What an accepted decision drew from `d.id()`. */
  readonly freshIds: readonly string[];
  readonly finding: Finding | undefined;
}

/** All that has happened in a world. It relies on one message being handled at a time. */
export class Journal {
  readonly handled: HandledMessage[] = [];
  /** The first write that a caller could steer to a record that was not read. */
  blindWrite: Finding | undefined;
  /** The commands whose unread writes have been looked into. Once in a story keeps a search quick. */
  private readonly searched = new Set<string>();
  private idsDrawn = 0;
  private last: { decision?: Decision; reads?: readonly KeysRead[]; thrown?: unknown; freshIds: string[] } | undefined;

  constructor(private readonly leaks: Leaks) {}

  /**
   * Wraps the runtime's `decide` to record each decision. The nth `d.id()` in a world always gives the same id, so a
   * story can name it.
   */
  readonly decide: typeof decide = (handler, scope, reads) => {
    const freshIds: string[] = [];
    try {
      const decision = this.leaks.decide(handler, scope, reads, (count) => {
        freshIds.push(deriveId('scenario', this.idsDrawn + count));
        return freshIds[count - 1] as string;
      });
      if (decision.accepted && !this.searched.has(handler.name)) {
        const ids = scope.actor ? [...freshIds, scope.actor.id] : freshIds;
        if (unreadChanges(handler, decision.effects.records, reads, ids).length > 0) {
          this.searched.add(handler.name);
          this.blindWrite ??= findBlindWrite(handler, scope);
        }
      }
      this.last = { decision, reads, freshIds: decision.accepted ? freshIds : [] };
      return decision;
    } catch (error) {
      this.last = { thrown: asFailure(error).thrown, freshIds: [] };
      throw error;
    }
  };

  add(entry: TraceEntry, at: number, changes: readonly Change[]): HandledMessage {
    const { decision, reads = [], thrown, freshIds = [] } = this.last ?? {};
    this.last = undefined;
    this.idsDrawn += freshIds.length;
    const message = { entry, at, decision, reads, changes, freshIds, finding: findingIn(entry, thrown, decision) };
    this.handled.push(message);
    return message;
  }
}
