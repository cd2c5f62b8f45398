// Things that come, go, move or change their name.
import type { Access } from '../../../runtime/spec-entry.js';
import type { DiffRule, Observation } from '../change.js';
import {
  firstNameOf,
  type Handled,
  homeOf,
  type Kept,
  type Member,
  mayBePending,
  type Release,
  subjectOf,
} from '../release.js';
import { spellAccess } from './exposure.js';

const ARRIVALS: Partial<Record<Member['kind'], string>> = {
  view: ' It is built by replaying every fact in the log.',
  reaction:
    ' It starts from the deploy, and sees no earlier fact. One that returns after a rollback gets those that it missed.',
};

/** One observation for each member of which there is something to say. */
function about<T extends Member>(members: readonly T[], say: (member: T) => string | undefined): Observation[] {
  return members.flatMap((member) => {
    const message = say(member);
    return message ? [{ subject: subjectOf(member), message }] : [];
  });
}

/** Who is hurt by a command's removal. Listing it under `retired:` excuses pending commands, but not callers. */
function lossOf(command: Handled, release: Release): string {
  const callers = ' Its callers get unknown-command. Keep it until they have moved.';
  const pending =
    ' Any that are pending, as timers too, have no handler: the new release is refused at start.' +
    ' Stop sending it, keep it until none is left, then list it under retired:.';
  const stranded = mayBePending(command, release) && !release.retired.after.has(command.name);
  return (command.access === 'internal' ? '' : callers) + (stranded ? pending : '');
}

/** What to write if a fact that is gone was in truth renamed. */
function renameHint(fact: Member, { facts }: Release): string {
  const first = firstNameOf(fact);
  const fresh = facts.added.filter(({ renamedFrom }) => renamedFrom === undefined);
  const neighbours = fresh.filter(({ home }) => home === fact.home);
  const names = (neighbours.length > 0 ? neighbours : fresh).map(({ name }) => name).join(' or ');
  return (
    names &&
    ` If it was renamed to ${names}, give that renamedFrom: ${first}, and views and reactions keep its history.`
  );
}

function renames(kept: readonly Kept<Member>[], consequence: string): Observation[] {
  return kept
    .filter(({ before, after }) => before.name !== after.name)
    .map(({ before, after }) => ({
      subject: after.name,
      message: `The ${after.kind} ${before.name} is now called ${after.name}. ${consequence}`,
    }));
}

function ownersOf(members: readonly Member[]): string {
  return members.map(({ owner }) => owner).join(' and ');
}

export const memberRules = [
  {
    id: 'collection-removed',
    severity: 'breaking',
    purpose: 'A collection is removed, or renamed without `renamedFrom`.',
    judges: { contract: ['owns'], owns: ['renamedFrom'] },
    find: (release) =>
      about(release.collections.removed, (collection) => {
        const { name } = collection;
        const first = firstNameOf(collection);
        const heir = release.collections.added.find((it) => it.name === name || it.renamedFrom === name);
        if (!heir && release.retired.after.has(first)) return undefined;
        return heir
          ? `The collection ${heir.name} no longer points at the records that are kept under ${first}. ` +
              (heir.name === first
                ? `With renamedFrom: ${heir.renamedFrom} those are out of reach, and without it any that are kept under ${heir.renamedFrom}. If there are none of the latter, remove its renamedFrom. To keep both, declare both collections.`
                : `Give it renamedFrom: ${first}, its first name, for good.`)
          : `The collection ${name} was removed. The new release is refused at start while it has records. If it was ` +
              `renamed, give the new one renamedFrom: ${first}; if its records are no longer needed, list ${first} under retired:.`;
      }),
  },
  {
    id: 'fact-removed',
    severity: 'breaking',
    purpose: 'A fact is removed, or renamed without `renamedFrom`.',
    judges: { contract: ['emits'], emits: ['renamedFrom'] },
    find: (release) =>
      about(release.facts.removed, (fact) => {
        const { name } = fact;
        const first = firstNameOf(fact);
        const heir = release.facts.added.find((it) => [name, first].includes(it.name) || it.renamedFrom === name);
        if (heir) {
          const fix =
            heir.name === first
              ? `With renamedFrom: ${heir.renamedFrom} views and reactions lose those, and without it any that are logged as ${heir.renamedFrom}. If there are none of the latter, remove its renamedFrom. To keep both, remove it, declare ${heir.renamedFrom} under emits: too, and follow both facts.`
              : `Give it renamedFrom: ${first}, its first name, for good.`;
          return `The fact ${heir.name} no longer stands for those that are logged as ${first}. ${fix}`;
        }
        if (release.retired.after.has(first)) return undefined;
        return `The fact ${name} was removed. Those in the log can no longer be delivered, and a rebuilt view misses them. Keep it under emits:, or list ${first} under retired: if nothing needs them.${renameHint(fact, release)}`;
      }),
  },
  {
    id: 'command-removed',
    severity: 'breaking',
    purpose: 'A command or task is removed or renamed, and either has callers or is not listed under `retired:`.',
    judges: { contract: ['commands', 'tasks'] },
    find: (release) =>
      about(release.commands.removed, (command) => {
        const loss = lossOf(command, release);
        return loss && `The ${command.kind} ${command.name} was removed.${loss}`;
      }),
  },
  {
    id: 'query-removed',
    severity: 'breaking',
    purpose: 'A query is removed or renamed.',
    judges: { contract: ['queries'] },
    find: ({ queries }) =>
      about(
        queries.removed,
        ({ name }) => `The query ${name} was removed. Its callers get unknown-query. Keep it until they have moved.`,
      ),
  },
  {
    id: 'retired',
    severity: 'warning',
    purpose: 'A collection, fact, command or task is removed and listed under `retired:`.',
    find: (release) =>
      about([...release.collections.removed, ...release.facts.removed, ...release.commands.removed], (member) => {
        if (!release.retired.after.has(firstNameOf(member))) return undefined;
        const fate =
          'access' in member
            ? 'Any that are still pending, as timers too, become dead letters'
            : 'Nothing reads what is left of it in the database';
        const hint = member.kind === 'fact' ? renameHint(member, release) : '';
        return `The ${member.kind} ${member.name} is retired. ${fate}. Check that this is meant.${hint}`;
      }),
  },
  {
    id: 'retirement-ended',
    severity: 'warning',
    purpose: 'A name leaves `retired:`.',
    judges: { contract: ['retired'] },
    find: ({ retired }) =>
      [...retired.before]
        .filter((name) => !retired.after.has(name))
        .map((name) => ({
          subject: name,
          message: `${name} is no longer listed under retired:. Values of it may still be stored, and the new release is refused at start if it cannot read them. Keep the name listed unless they are gone.`,
        })),
  },
  {
    id: 'reaction-removed',
    severity: 'warning',
    purpose: 'A capability no longer reacts to a fact.',
    judges: { contract: ['reactions'] },
    find: ({ reactions }) =>
      about(
        reactions.removed,
        ({ owner, name }) =>
          `${owner} no longer reacts to ${name}, not even to those still waiting for it. Check that nothing relies on it.`,
      ),
  },
  {
    id: 'reaction-moved',
    severity: 'warning',
    purpose:
      'One capability loses its reaction to a fact and one gains such a reaction, which takes over where the old one stood.',
    find: ({ reactions }) =>
      reactions.kept
        .filter(({ before, after }) => before.home !== after.home)
        .map(({ before, after }) => ({
          subject: subjectOf(after),
          message: `The reaction to ${after.name} moves from ${before.owner} to ${after.owner}, which takes it over where it stood. Old and new processes handle each fact once between them. If the two reactions are unrelated, remove one and add the other in separate releases.`,
        })),
  },
  {
    id: 'reaction-move-unclear',
    severity: 'breaking',
    purpose: 'Reactions to one fact are both lost and gained, and by several capabilities on either side.',
    find: ({ unclearHandovers }) =>
      unclearHandovers.map(({ lost, gained }) => ({
        subject: (gained[0] as Member).name,
        message: `The reaction to this fact leaves ${ownersOf(lost)} and is new in ${ownersOf(gained)}. It cannot be told which takes over from which, so the release is refused at start. Give each renamed capability its renamedFrom, move one reaction in a release, and remove and add unrelated ones in separate releases.`,
      })),
  },
  {
    id: 'handler-kind-changed',
    severity: 'warning',
    purpose: 'A command becomes a task, or a task a command.',
    find: ({ commands }) =>
      commands.kept
        .filter(({ before, after }) => before.kind !== after.kind)
        .map(({ before, after }) => ({
          subject: after.name,
          message: `${after.name} was a ${before.kind} and is now a ${after.kind}, which runs under other guarantees. Let those that are pending finish before the deploy, or use a new name.`,
        })),
  },
  {
    id: 'collection-renamed',
    severity: 'safe',
    purpose: 'A collection is renamed with `renamedFrom`.',
    find: ({ collections }) => renames(collections.kept, 'Its records stay where they are.'),
  },
  {
    id: 'fact-renamed',
    severity: 'safe',
    purpose: 'A fact is renamed with `renamedFrom`.',
    find: ({ facts }) =>
      renames(facts.kept, 'It stays in the log under its first name, so views and reactions keep its history.'),
  },
  {
    id: 'capability-renamed',
    severity: 'safe',
    purpose: 'A capability is renamed with `renamedFrom`.',
    judges: { contract: ['renamedFrom'] },
    find: ({ capabilities }) =>
      capabilities.kept
        .filter(({ before, after }) => before.capability !== after.capability)
        .map(({ before, after }) => ({
          subject: after.capability,
          message: `The capability ${before.capability} is now called ${after.capability}. Its reactions go on where they stood.`,
        })),
  },
  {
    id: 'moved',
    severity: 'safe',
    purpose: 'A collection, fact, command, task, query or view moves to another capability.',
    find: ({ collections, facts, commands, queries, views }) =>
      [...collections.kept, ...facts.kept, ...commands.kept, ...queries.kept, ...views.kept]
        .filter(({ before, after }) => before.home !== after.home)
        .map(({ before, after }) => ({
          subject: after.name,
          message: `The ${after.kind} ${after.name} moves from ${before.owner} to ${after.owner}. ${after.kind === 'query' ? 'Its callers notice nothing' : 'Whatever is stored or pending follows it'}.`,
        })),
  },
  {
    id: 'added',
    severity: 'safe',
    purpose: 'A new capability, collection, fact, command, task, query, view or reaction.',
    find: ({ capabilities, collections, facts, commands, queries, views, reactions }) => [
      ...capabilities.added.map(({ capability }) => ({
        subject: capability,
        message: `The capability ${capability} is new.`,
      })),
      ...[collections, facts, commands, queries, views, reactions].flatMap(({ added }) =>
        about<Member & { readonly access?: Access }>(added, (it) => {
          const what = `${it.kind} ${it.kind === 'reaction' ? 'to ' : ''}${it.name}`;
          const access = it.access && it.kind !== 'task' ? ` Its access is ${spellAccess(it.access)}.` : '';
          return `The ${what} is new in ${it.owner}.${ARRIVALS[it.kind] ?? access}`;
        }),
      ),
    ],
  },
  {
    id: 'capability-removed',
    severity: 'safe',
    purpose:
      'A capability is removed, or renamed without `renamedFrom`. Callers never see its name, and what it held is judged one by one.',
    judges: { contract: ['capability'] },
    find: ({ capabilities }) =>
      capabilities.removed.map((contract) => ({
        subject: contract.capability,
        message: `The capability ${contract.capability} was removed. What it held is listed separately. If it was renamed, give the new one renamedFrom: ${homeOf(contract)}.`,
      })),
  },
] satisfies DiffRule[];
