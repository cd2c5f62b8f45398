// The shapes that both releases have, grouped by who depends on them.
import type { ScopedShape } from '../../runtime/spec-entry.js';
import type { Operation, Upgraded } from '../contract/contract.js';
import type { Slot } from './edits.js';
import { type Kept, type Member, mayBePending, type Release } from './release.js';

const NOTHING: ScopedShape = { shape: { kind: 'object', fields: [] }, named: {} };

export function operations({ commands, queries }: Release): Kept<Member & Operation>[] {
  return [...commands.kept, ...queries.kept];
}

export function inputs(release: Release): Slot[] {
  return operations(release).map(inputOf);
}

export function inputOf({ before, after }: Kept<Member & Operation>): Slot {
  return { subject: `${after.name}.input`, before: before.input, after: after.input };
}

export function outputs(release: Release): Slot[] {
  return operations(release).flatMap(({ before, after }) => {
    if (!before.output || !after.output) return [];
    return [{ subject: `${after.name}.output`, before: before.output, after: after.output }];
  });
}

export function actorOf({ before, after }: Release): Slot {
  return { subject: 'actor', before: before[0]?.actor ?? NOTHING, after: after[0]?.actor ?? NOTHING };
}

/** How the runtime reads each kind of stored value. A pending command is stored as it was sent, so it is raw. */
export const READING = {
  record: { values: 'Stored records', surplus: 'exact', origin: 'stored' },
  payload: { values: 'Facts in the log', surplus: 'refuse', origin: 'stored' },
  input: { values: 'Pending commands, timers and dead letters', surplus: 'refuse', origin: 'raw' },
} as const;

/** Something stored, with the shapes of all its versions in each release, oldest first. */
export interface Stored extends Kept<readonly ScopedShape[]> {
  readonly name: string;
  readonly part: keyof typeof READING;
  readonly current: Slot;
}

export function stored(release: Release): Stored[] {
  function of<Part extends Stored['part']>(
    part: Part,
    pairs: readonly Kept<Member & Upgraded & Readonly<Record<Part, ScopedShape>>>[],
  ): Stored[] {
    return pairs.map(({ before, after }) => ({
      name: after.name,
      part,
      current: { subject: `${after.name}.${part}`, before: before[part], after: after[part] },
      before: [...before.upgrades.map(({ from }) => from), before[part]],
      after: [...after.upgrades.map(({ from }) => from), after[part]],
    }));
  }
  const pending = release.commands.kept.filter(
    ({ before, after }) => mayBePending(before, release) || after.upgrades.length > 0,
  );
  return [...of('record', release.collections.kept), ...of('payload', release.facts.kept), ...of('input', pending)];
}

/** The stored things whose version is unchanged, so that old values are read by the new shape directly. */
export function readDirectly(release: Release, part?: Stored['part']): Stored[] {
  return stored(release).filter((it) => it.before.length === it.after.length && (!part || it.part === part));
}

/** Each old version that the new release reads through an upgrade, paired with that upgrade's `from`. */
export function upgradedVersions({ name, before, after }: Stored): (Slot & { readonly version: number })[] {
  if (after.length < before.length) return [];
  return after.slice(0, -1).flatMap((from, at) => {
    const old = before[at];
    return old ? [{ subject: `${name}.v${at + 1}`, version: at + 1, before: old, after: from }] : [];
  });
}
