// Who may call, and what is kept secret.
import { isDeepStrictEqual } from 'node:util';
import type { Access } from '../../../runtime/spec-entry.js';
import type { Operation, ReadContract } from '../../contract/contract.js';
import type { DiffRule, Observation } from '../change.js';
import { type Edit, narrowings, observe, type Slot, widenings } from '../edits.js';
import { type Release, subjectOf } from '../release.js';
import { actorOf, inputs, operations, outputs, stored, upgradedVersions } from '../slots.js';

/** Those whom `wide` admits and `narrow` does not, if there are any. */
function onlyIn(wide: Access, narrow: Access): string | undefined {
  if (narrow === 'public' || wide === 'internal') return undefined;
  if (narrow === 'user' && wide === 'guest') return 'Signed-in callers who are not members';
  if (narrow === 'user' || narrow === 'guest') return wide === 'public' ? 'Anonymous callers' : undefined;
  if (typeof wide === 'string') {
    const who = wide === 'public' ? 'Callers' : 'Signed-in callers';
    return narrow === 'internal' ? `${who} other than SYSTEM` : `${who} without the role ${narrow.roles.join(' or ')}`;
  }
  const roles = wide.roles.filter((role) => narrow === 'internal' || !narrow.roles.includes(role));
  return roles.length > 0 ? `Callers with only the role ${roles.join(' or ')}` : undefined;
}

export function spellAccess(access: Access): string {
  return typeof access === 'string' ? access : `the roles [${access.roles.join(', ')}]`;
}

function accessChanges(
  release: Release,
  consequence: (before: Access, after: Access) => string | undefined,
): Observation[] {
  return operations(release).flatMap(({ before: { access: was }, after: { access, name } }) => {
    const effect = consequence(was, access);
    const message = `Access to ${name} changed from ${spellAccess(was)} to ${spellAccess(access)}. ${effect}`;
    return effect ? [{ subject: `${name}.access`, message }] : [];
  });
}

/** Those whom an `owner` of `guarded` stops and no `owner` of `other` does. A read may be renamed without a change. */
function ownerGaps(guarded: Operation, other: Operation): { readonly read: string; readonly who: string }[] {
  const target = ({ from, key, by, owner }: ReadContract): unknown => [from, key, by, owner?.field];
  return [...guarded.reads].flatMap(([read, mine]) => {
    if (!mine.owner) return [];
    const { field, unless } = mine.owner;
    const theirs = [...other.reads.values()].find((each) => isDeepStrictEqual(target(each), target(mine)))?.owner;
    if (!theirs) return [{ read, who: `Callers who are not the ${field} of its record of ${mine.from}` }];
    const roles = theirs.unless.filter((role) => !unless.includes(role));
    return roles.length > 0
      ? [{ read, who: `Callers with the role ${roles.join(' or ')} who are not the ${field}` }]
      : [];
  });
}

function ownerChanges(release: Release, guarded: 'before' | 'after', consequence: string): Observation[] {
  return operations(release).flatMap((kept) =>
    ownerGaps(kept[guarded], kept[guarded === 'before' ? 'after' : 'before']).map(({ read, who }) => {
      const subject = `${kept.after.name}.reads.${read}.owner`;
      return { subject, message: `${subject} changed. ${who} ${consequence}` };
    }),
  );
}

function markChanges(release: Release, edits: (slot: Slot) => Edit[], consequence: string): Observation[] {
  const slots = [
    ...inputs(release),
    ...outputs(release),
    ...stored(release).flatMap((it) => [it.current, ...upgradedVersions(it)]),
    actorOf(release),
  ];
  return observe(slots, (slot) => edits(slot).filter(({ problem }) => problem === 'sensitive-dropped'), consequence);
}

export const exposureRules = [
  {
    id: 'access-narrowed',
    severity: 'breaking',
    purpose: 'Someone who could call a command or query no longer can.',
    judges: { commands: ['access'], queries: ['access'], access: ['roles'] },
    find: (release) =>
      accessChanges(release, (before, after) => {
        const who = onlyIn(before, after);
        return who && `${who} are now refused. Give those who need it the new access first.`;
      }),
  },
  {
    id: 'access-widened',
    severity: 'warning',
    purpose:
      'Someone who could not call a command or query now can, an `owner` is dropped or widened, or `overwrites` grows.',
    judges: { commands: ['overwrites'], reactions: ['overwrites'], reads: ['owner'], owner: ['field', 'unless', 'or'] },
    find: (release) => [
      ...accessChanges(release, (before, after) => {
        const who = onlyIn(after, before);
        return who && `${who} may now call it. Check that this is meant, and that the handler checks ownership.`;
      }),
      ...ownerChanges(release, 'before', 'are no longer stopped by it. Check that this is meant.'),
      ...[...release.commands.kept, ...release.reactions.kept].flatMap(({ before, after }) => {
        const gained = (after.overwrites ?? []).filter((name) => !before.overwrites?.includes(name));
        const message = `${subjectOf(after)} may now replace or remove any record of ${gained.join(' and ')} that a caller names. Check that this is meant.`;
        return gained.length > 0 ? [{ subject: `${subjectOf(after)}.overwrites`, message }] : [];
      }),
    ],
  },
  {
    id: 'owner-added',
    severity: 'warning',
    purpose: 'A read gains an `owner`, or fewer roles pass it.',
    find: (release) =>
      ownerChanges(
        release,
        'after',
        'are now rejected. Check that the handler rejected them already, or that none of them needs it.',
      ),
  },
  {
    id: 'sensitive-removed',
    severity: 'warning',
    purpose: 'A field loses its `sensitive` mark.',
    find: (release) =>
      markChanges(
        release,
        (slot) => narrowings(slot, 'drop'),
        'Its values may now reach logs, traces and facts, which are kept for good. Check that it holds nothing personal or secret.',
      ),
  },
  {
    id: 'sensitive-added',
    severity: 'safe',
    purpose: 'A field gains a `sensitive` mark.',
    find: (release) =>
      markChanges(
        release,
        (slot) => widenings(slot, 'drop'),
        'It is redacted from now on; what was logged before stays as it is.',
      ),
  },
] satisfies DiffRule[];
