// Which facts a capability's cursor owes to which reaction, through deploys, rollbacks and moves between capabilities.
// Capabilities and facts go by their first names here, as they do in the database.
import { Refused } from '../stores/errors.js';
import type { Contract, Cursor, Subscription } from '../stores/own-tables.js';
import { commandTopic, recipientOf } from '../stores/store.js';
import { own } from '../support/objects.js';

export interface Deploy {
  readonly contract: Contract;
  /** Whether this release has been here before. If so it is a rollback, or an old process that restarts. */
  readonly ranBefore: boolean;
  /** A reaction that is new starts after this position. */
  readonly head: number;
  /** The releases that may be delivering: those with a live process, and the last one of storage format 1. */
  readonly others: readonly Contract[];
}

/** The position up to which a fact needs no delivery to this cursor's capability. */
export function deliveredUpTo(cursor: Cursor, fact: string): number {
  return Math.max(own(cursor.since, fact) ?? 0, own(cursor.reactions, fact)?.behind ?? cursor.position);
}

/** The facts at which code without their reaction must wait for the release that has it. */
export function awaitedFacts({ reactions = {} }: Cursor): string[] {
  return Object.keys(reactions).filter((fact) => reactions[fact]?.state === 'deployed');
}

/** The cursor after code has delivered up to `position`. A reaction that the code lacks stays behind, and loses nothing. */
export function movedTo(cursor: Cursor, position: number, hasReaction: (fact: string) => boolean): Cursor {
  const end = Math.max(cursor.position, position);
  const reactions = Object.entries(cursor.reactions ?? {}).map(([fact, subscription]) => {
    const done = Math.max(deliveredUpTo(cursor, fact), hasReaction(fact) ? position : 0);
    return [fact, { ...subscription, behind: done < end ? done : undefined }];
  });
  return { ...cursor, position: end, reactions: Object.fromEntries(reactions) };
}

function reactsTo({ reactions }: Contract, key: string, fact: string): boolean {
  return own(reactions, recipientOf(key) ?? '')?.includes(fact) ?? false;
}

function withSubscription(cursor: Cursor, fact: string, change: Partial<Subscription>): Cursor {
  const subscription = { state: 'deployed', ...own(cursor.reactions, fact), ...change } as const;
  return { ...cursor, reactions: { ...cursor.reactions, [fact]: subscription } };
}

function startingAfter(cursor: Cursor, fact: string, position: number): Cursor {
  const behind = position < cursor.position ? position : undefined;
  return withSubscription({ ...cursor, since: { ...cursor.since, [fact]: position } }, fact, { behind });
}

/** Undefined where the capability has never had the reaction. */
function stateOf(
  cursor: Cursor,
  key: string,
  fact: string,
  { contract, others }: Deploy,
): Subscription['state'] | undefined {
  if (own(cursor.since, fact) === undefined) return undefined;
  // Storage format 1 kept no state.
  const isInUse = [contract, ...others].some((release) => reactsTo(release, key, fact));
  return own(cursor.reactions, fact)?.state ?? (isInUse ? 'deployed' : 'removed');
}

function nextState(
  state: Subscription['state'] | undefined,
  isWanted: boolean,
  ranBefore: boolean,
): Subscription['state'] {
  // An old process that restarts in the middle of a deploy must not make the new ones wait for it.
  if (isWanted) return ranBefore && state !== 'deployed' ? 'restored' : 'deployed';
  if (state === 'removed' || state === 'rolled-back') return state;
  return ranBefore ? 'rolled-back' : 'removed';
}

function refuseMove(fact: string, losing: readonly string[], gaining: readonly string[]): never {
  const [from, to] = [losing, gaining].map((keys) => keys.map(recipientOf).join(' and '));
  throw new Refused(
    `This release ends the reaction to ${fact} in ${from} and starts one in ${to}, and Atlas cannot tell which takes ` +
      'over from which. If a capability was renamed, give it `renamedFrom:`. Otherwise make these changes in separate ' +
      'releases. Nothing was changed.',
  );
}

function deployFact(cursors: Map<string, Cursor>, fact: string, deploy: Deploy): void {
  const { contract, ranBefore, head, others } = deploy;
  const cursorOf = (key: string): Cursor => cursors.get(key) as Cursor;
  const isWanted = (key: string): boolean => reactsTo(contract, key, fact);
  const sharedWith = (key: string): readonly string[] => own(cursorOf(key).reactions, fact)?.shared ?? [];
  const states = new Map([...cursors].map(([key, cursor]) => [key, stateOf(cursor, key, fact, deploy)]));
  const keys = [...cursors.keys()].filter((key) => isWanted(key) || states.get(key));

  const gaining = keys.filter(
    (key) => isWanted(key) && (!states.get(key) || (states.get(key) === 'removed' && !ranBefore)),
  );
  const losing = keys.filter((key) => {
    const state = states.get(key);
    const isStillRunning = state === 'rolled-back' && others.some((release) => reactsTo(release, key, fact));
    return !isWanted(key) && (state === 'deployed' || state === 'restored' || isStillRunning);
  });
  const [from] = gaining.length > 0 ? losing : [];
  if (from && losing.length + gaining.length > 2) refuseMove(fact, losing, gaining);
  const start = from ? deliveredUpTo(cursorOf(from), fact) : head;
  for (const key of gaining) cursors.set(key, startingAfter(cursorOf(key), fact, start));
  const moved = from ? [...new Set([from, ...sharedWith(from), ...gaining])] : [];

  for (const key of keys) {
    // Two reactions that one release has side by side are two jobs, whatever they were before.
    const shared = (moved.includes(key) ? moved : sharedWith(key)).filter(
      (other) => other !== key && (ranBefore || !isWanted(key) || !isWanted(other)),
    );
    const state = nextState(states.get(key), isWanted(key), ranBefore);
    cursors.set(key, withSubscription(cursorOf(key), fact, { state, shared: shared.length > 0 ? shared : undefined }));
  }
}

/** The consumers' cursors that must change for a release to come in. Throws `Refused` for a move that is ambiguous. */
export function deploySubscriptions(stored: ReadonlyMap<string, Cursor>, deploy: Deploy): Map<string, Cursor> {
  const { contract, head } = deploy;
  const cursors = new Map([...stored].filter(([key]) => recipientOf(key)));
  for (const key of Object.keys(contract.reactions).map(commandTopic))
    if (!cursors.has(key)) cursors.set(key, { position: head });
  const known = [...cursors.values()].flatMap(({ since = {} }) => Object.keys(since));
  for (const fact of new Set([...known, ...Object.values(contract.reactions).flat()]))
    deployFact(cursors, fact, deploy);
  // A new `build` makes every process drop the position that it reached in memory without knowing of the change.
  const changed = [...cursors].filter(([key, cursor]) => JSON.stringify(cursor) !== JSON.stringify(stored.get(key)));
  return new Map(changed.map(([key, cursor]) => [key, { ...cursor, build: (cursor.build ?? 0) + 1 }]));
}
