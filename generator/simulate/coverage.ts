import { hasSql, isObject } from '../../runtime/spec-entry.js';
import { type HandledMessage, handlerLabel, type TraceEntry } from '../../runtime/tools-entry.js';
import type { Exemplified, System } from '../model/model.js';

export interface HandlerCoverage {
  readonly label: string;
  reached: boolean;
  accepted: boolean;
  readonly codes: readonly string[];
  readonly unseenCodes: Set<string>;
}

type Place = Pick<TraceEntry, 'kind' | 'capability' | 'type'>;

function keyOf({ kind, capability, type }: Place): string {
  return `${kind === 'sent' ? 'command' : kind} ${capability} ${type}`;
}

function expects({ examples }: Exemplified, code: string): boolean {
  return examples.some(({ data: { expect } }) => isObject(expect) && expect.rejects === code);
}

export class Coverage {
  /** How often a command's, reaction's or query's handler has run. */
  decisions = 0;
  /** How often everything was delivered and the invariants were checked. */
  checks = 0;
  /** The queries that have SQL, which the memory store cannot run. They do not count as handlers. */
  readonly skipped: string[] = [];
  private readonly byPlace = new Map<string, HandlerCoverage>();

  constructor({ capabilities }: System) {
    for (const { name: capability, collections, commands, reactions, queries, views, tasks } of capabilities) {
      const repeats = collections.flatMap(({ unique = [] }) => unique.map(({ or }) => or));
      const kinds = {
        command: commands,
        reaction: reactions,
        query: queries,
        projection: views.flatMap(({ on }) => on),
        task: tasks,
      };
      for (const [kind, handlers] of Object.entries(kinds)) {
        for (const handler of handlers) {
          const place = { kind: kind as Place['kind'], capability, type: handler.name };
          if ('reads' in handler && hasSql(handler)) {
            this.skipped.push(handlerLabel(place));
            continue;
          }
          // Every command has the codes of `unique`, but only one whose examples show it is known to write the collection.
          const codes =
            'rejects' in handler
              ? handler.rejects.filter((code) => !repeats.includes(code) || expects(handler, code))
              : [];
          this.byPlace.set(keyOf(place), {
            label: handlerLabel(place),
            reached: false,
            accepted: false,
            codes,
            unseenCodes: new Set(codes),
          });
        }
      }
    }
  }

  get handlers(): HandlerCoverage[] {
    return [...this.byPlace.values()];
  }

  add(handled: readonly HandledMessage[], checks: number): void {
    this.checks += checks;
    for (const { entry, decision, finding } of handled) {
      const handler = this.byPlace.get(keyOf(entry));
      if (decision) this.decisions++;
      if (!handler || !(decision || finding || entry.kind === 'task' || entry.kind === 'projection')) continue;
      handler.reached = true;
      handler.accepted ||= entry.outcome === 'accepted';
      if (decision?.accepted === false) handler.unseenCodes.delete(decision.code);
      else if (entry.code) handler.unseenCodes.delete(entry.code);
    }
  }
}
