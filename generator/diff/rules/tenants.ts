// Which data is a tenant's, and who may enter one.
import type { Contract } from '../../contract/contract.js';
import type { DiffRule, Observation } from '../change.js';
import type { Kept, Member, Release } from '../release.js';

function tenancyOf([contract]: readonly Contract[]): string | undefined {
  const { members, actor } = contract?.tenancy ?? {};
  return members === undefined ? actor && `{ actor: ${actor} }` : `{ members: ${members} }`;
}

function tenancyChanges({ before, after, collections }: Release): Observation[] {
  const [was, now] = [tenancyOf(before), tenancyOf(after)];
  if (was === now || before.length === 0 || after.length === 0) return [];
  // The members' collection under a new name still holds the same members.
  const [from, to] = [before[0]?.tenancy?.members, after[0]?.tenancy?.members];
  if (collections.kept.some((kept) => kept.before.name === from && kept.after.name === to)) return [];
  const stored = 'What is stored is not moved, so the check at start refuses this where data exists.';
  const message = !was
    ? `The project gained \`tenancy: ${now}\`. Callers must now name a tenant and be its members. ${stored} Give \`scope: global\` to the capabilities that hold data.`
    : !now
      ? `The project lost \`tenancy: ${was}\`. Callers are no longer kept apart. ${stored}`
      : `\`tenancy\` changed from ${was} to ${now}. Who is a member, and with which roles, is now decided in another way. Make sure that every member is one by the new rule, and nobody else.`;
  return [{ subject: 'tenancy', message }];
}

function scopeChanges(release: Release): Observation[] {
  if (!release.before[0]?.tenancy || !release.after[0]?.tenancy) return [];
  const globals = (contracts: readonly Contract[]): Set<string> =>
    new Set(contracts.filter(({ scope }) => scope === 'global').map(({ capability }) => capability));
  const [were, are] = [globals(release.before), globals(release.after)];
  const changed = (subject: string, what: string, before: string, after: string): Observation[] => {
    if (were.has(before) === are.has(after)) return [];
    const effect = are.has(after)
      ? "was each tenant's own and is now global, so all tenants share it and membership no longer guards it"
      : "was global and is now each tenant's own, so callers must name a tenant and be its members";
    const message = `${what} ${effect}. What is stored is not moved, so the check at start refuses this where data exists. Declare it under a new name instead.`;
    return [{ subject, message }];
  };
  const { capabilities, collections, facts, commands, queries, views } = release;
  const members: readonly Kept<Member>[] = [collections, facts, commands, queries, views].flatMap(
    ({ kept }): readonly Kept<Member>[] => kept,
  );
  return [
    ...capabilities.kept.flatMap(({ before, after: { capability } }) =>
      changed(`${capability}.scope`, `The capability ${capability}`, before.capability, capability),
    ),
    ...members
      .filter(({ before, after }) => before.home !== after.home)
      .flatMap(({ before, after }) =>
        changed(
          `${after.name}.scope`,
          `The ${after.kind} ${after.name}, which moved to ${after.owner},`,
          before.owner,
          after.owner,
        ),
      ),
  ];
}

export const tenantRules = [
  {
    id: 'tenancy-changed',
    severity: 'breaking',
    purpose: '`tenancy` is added, removed or changed.',
    judges: { contract: ['tenancy'], tenancy: ['members', 'actor'] },
    find: tenancyChanges,
  },
  {
    id: 'scope-changed',
    severity: 'breaking',
    purpose: "A capability, or something that moves between two, goes from a tenant's to global or back.",
    judges: { contract: ['scope'] },
    find: scopeChanges,
  },
] satisfies DiffRule[];
