// What is stored must stay readable, directly or through an upgrade.

import { groupBy, misfits, type ScopedShape } from '../../../runtime/spec-entry.js';
import type { DiffRule, Observation } from '../change.js';
import { allEdits, breaks, type Edit, narrowings, observe, remedy, type Slot, widenings } from '../edits.js';
import type { Release } from '../release.js';
import { actorOf, inputs, READING, readDirectly, type Stored, stored, upgradedVersions } from '../slots.js';

function misreadings(slot: Slot, part: Stored['part']): Edit[] {
  return narrowings(slot, READING[part].surplus, READING[part].origin).filter(breaks);
}

function currentShapes(release: Release, part?: Stored['part']): Slot[] {
  return readDirectly(release, part).map(({ current }) => current);
}

function unreadable(release: Release, part: Stored['part']): Observation[] {
  return readDirectly(release, part).flatMap(({ name, current }) =>
    observe(
      [current],
      (slot) => misreadings(slot, part),
      (edits) =>
        `${READING[part].values} that have the old shape do not fit the new one. ` +
        `${remedy(edits)}, or add an entry to upgrades.${name} whose from: is the old shape.`,
    ),
  );
}

/** What the old release's reactions and views needed of each fact. */
function oldReaders({
  before,
  loggedAs,
}: Release): Map<string, { fact: string; reader: string; needs: ScopedShape }[]> {
  const readers = before.flatMap(({ capability, reactions, views }) => [
    ...[...reactions].map(([fact, { needs }]) => ({ fact, needs, reader: `the reaction in ${capability}` })),
    ...[...views].flatMap(([view, { on }]) =>
      [...on].map(([fact, { needs }]) => ({ fact, needs, reader: `the view ${view}` })),
    ),
  ]);
  return groupBy(readers, ({ fact }) => loggedAs.before(fact));
}

export const storageRules = [
  {
    id: 'record-unreadable',
    severity: 'breaking',
    purpose: 'A stored record may not fit the new shape, and there is no upgrade. Removing a field counts.',
    judges: { owns: ['record'] },
    find: (release) => unreadable(release, 'record'),
  },
  {
    id: 'fact-unreadable',
    severity: 'breaking',
    purpose: 'A fact in the log may not fit the new shape, and there is no upgrade.',
    judges: { emits: ['payload'] },
    find: (release) => unreadable(release, 'payload'),
  },
  {
    id: 'pending-unreadable',
    severity: 'breaking',
    purpose: 'A pending command, timer or task may not fit the new input, and there is no upgrade.',
    judges: { tasks: ['input'] },
    find: (release) => unreadable(release, 'input'),
  },
  {
    id: 'upgrade-mismatch',
    severity: 'breaking',
    purpose: "An upgrade's `from` does not cover what was stored under that version.",
    judges: { upgrades: ['from'] },
    find: (release) =>
      stored(release).flatMap((it) =>
        upgradedVersions(it).flatMap((slot) =>
          observe(
            [slot],
            () => misreadings(slot, it.part),
            `${READING[it.part].values} of version ${slot.version} do not fit the from: of entry ${slot.version} in ` +
              `upgrades.${it.name}. Make it the shape that they were stored with; a new upgrade goes last in the list.`,
          ),
        ),
      ),
  },
  {
    id: 'upgrade-removed',
    severity: 'breaking',
    purpose: 'An entry of `upgrades:` is gone, so the version goes down.',
    judges: { owns: ['upgrades'], emits: ['upgrades'], commands: ['upgrades'], tasks: ['upgrades'] },
    find: (release) =>
      stored(release)
        .filter(({ before, after }) => after.length < before.length)
        .map(({ name, part, before, after }) => ({
          subject: name,
          message: `${name} goes back from version ${before.length} to ${after.length}. ${READING[part].values} keep the version that they were stored with, and can no longer be read. Restore every entry of upgrades.${name}; to undo one, add another.`,
        })),
  },
  {
    id: 'upgrade-added',
    severity: 'safe',
    purpose: 'A new version, whose upgrade reads the old one.',
    judges: { owns: ['version'], emits: ['version'], commands: ['version'], tasks: ['version'] },
    find: (release) =>
      stored(release)
        .filter(({ before, after }) => after.length > before.length)
        .map(({ name, part, before, after }) => ({
          subject: name,
          message: `${name} goes from version ${before.length} to ${after.length}. ${READING[part].values} are upgraded as they are read. Once the new version has been written, old processes ${part === 'record' ? 'answer record-unreadable for it' : 'leave it to the new ones'}, and a rollback is refused.`,
        })),
  },
  {
    id: 'default-changed',
    severity: 'warning',
    purpose: 'An absent field of an input or a stored value is read as something else than before.',
    find: (release) => {
      const slots = [
        ...inputs(release),
        ...currentShapes(release),
        ...stored(release).flatMap(upgradedVersions),
        actorOf(release),
      ];
      return observe(
        slots,
        (slot) => narrowings(slot, 'drop', 'stored').filter(({ problem }) => problem === 'default-changed'),
        'Whatever is sent or stored without this field now means something else. Check that this is meant.',
      );
    },
  },
  {
    id: 'fact-outgrows-reader',
    severity: 'warning',
    purpose: 'A new fact may not fit the `needs` of an old process that is still running.',
    find: (release) => {
      const readers = oldReaders(release);
      return readDirectly(release, 'payload').flatMap(({ name, current }) => {
        const outgrown = (readers.get(release.loggedAs.after(name)) ?? []).flatMap(({ reader, needs }) =>
          misfits(current.after, needs, 'drop').map(({ path }) => ({ path, reader })),
        );
        return [...groupBy(outgrown, ({ path }) => path)].flatMap(([path, group]) =>
          observe(
            [current],
            (slot) => widenings(slot, 'drop').filter((edit) => edit.path === path && breaks(edit)),
            `While old processes still run, ${[...new Set(group.map(({ reader }) => reader))].join(' and ')} cannot ` +
              'read such a fact there. Widen their needs: in one release, and the fact in the next.',
          ),
        );
      });
    },
  },
  {
    id: 'record-widened',
    severity: 'safe',
    purpose: 'A record changes, and every stored one still fits.',
    fallback: true,
    find: (release) =>
      observe(
        currentShapes(release, 'record'),
        allEdits,
        'Stored records still fit here. Old processes answer record-unreadable for a record once it is written with ' +
          'what their shape does not allow.',
      ),
  },
  {
    id: 'fact-widened',
    severity: 'safe',
    purpose: 'A fact changes, and every one in the log still fits.',
    fallback: true,
    find: (release) => observe(currentShapes(release, 'payload'), allEdits, 'Facts in the log still fit here.'),
  },
] satisfies DiffRule[];
