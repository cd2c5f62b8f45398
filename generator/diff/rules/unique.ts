// The unique values of collections.
import type { EntryOf } from '../../contract/contract.js';
import type { DiffRule, Observation } from '../change.js';
import type { Release } from '../release.js';

type Entry = EntryOf<'owns'>['unique'][number];

/** Whether `strict` lets no two records through that `entry` would stop. */
function implies(strict: Entry, entry: Entry): boolean {
  return strict.fields.every((field) => entry.fields.includes(field)) && (strict.fold === true || !entry.fold);
}

/** The entries on one side that nothing on the other side implies. */
function beyond({ collections }: Release, side: 'before' | 'after', describe: (what: string) => string): Observation[] {
  return collections.kept.flatMap((kept) => {
    const other = kept[side === 'before' ? 'after' : 'before'].unique;
    return kept[side].unique
      .filter((entry) => !other.some((each) => implies(each, entry)))
      .map(({ fields, fold }) => ({
        subject: `${kept.after.name}.unique.${fields.join('+')}`,
        message: describe(
          `records of ${kept.after.name} with the same ${fields.join(' and ')}${fold ? ', whatever the case,' : ''}`,
        ),
      }));
  });
}

export const uniqueRules = [
  {
    id: 'unique-added',
    severity: 'warning',
    purpose: 'A collection gains an entry of `unique`, or one gets stricter.',
    // A new `or` shows as a change to the rejection codes of the commands.
    judges: { owns: ['unique'], unique: ['fields', 'fold', 'or'] },
    find: (release) =>
      beyond(
        release,
        'after',
        (what) =>
          `Two ${what} are no longer allowed. The migration reads every record, and refuses if there are any. Check the stored data first.`,
      ),
  },
  {
    id: 'unique-removed',
    severity: 'warning',
    purpose: 'A collection loses an entry of `unique`, or one gets looser.',
    find: (release) =>
      beyond(
        release,
        'before',
        (what) => `Two ${what} are now allowed. Check that no rule depends on there being one.`,
      ),
  },
] satisfies DiffRule[];
