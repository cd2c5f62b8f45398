// `migrate({ prune: true })`.
import type { Dropped } from '../api/runtime.js';
import { splitSubject } from '../releases/contract.js';
import type { Presence } from '../releases/presence.js';
import { overseerOf } from '../services/overseer.js';
import type { Services } from '../services/services.js';
import { Refused } from '../stores/errors.js';
import { LATEST, OWN } from '../stores/own-tables.js';
import { loadOne, readAll } from '../stores/scan.js';
import { recipientOf } from '../stores/store.js';
import { fitIdentifier, twinName } from '../stores/table.js';
import { transact } from '../transaction/transact.js';

/** What several partitions had is named once. */
export async function dropUnused(partitions: readonly Services[], presence: Presence): Promise<Dropped> {
  const { store } = partitions[0] as Services;
  const deployed = await loadOne(store, OWN.deploys, LATEST);
  async function confirm(outcome = 'the pruning was not finished'): Promise<void> {
    const { contract: mine } = presence.identity;
    if ((await presence.alive()).some(({ contract }) => contract !== mine)) {
      throw new Refused(
        `The release was migrated, but ${outcome}: a process of another release is running, or was killed less ` +
          'than 30 seconds ago. Prune again once it is gone.',
      );
    }
    const latest = await loadOne(store, OWN.deploys, LATEST);
    if (latest?.value.contract !== mine || latest.version !== deployed?.version) {
      throw new Refused(
        `The release was migrated, but ${outcome}: another release has been migrated since, and may use what is left. ` +
          'Prune from the release that is to stay.',
      );
    }
  }
  await confirm('nothing was pruned');
  const dropped: Dropped[] = [];
  for (const services of partitions) dropped.push(await dropFrom(services, confirm));
  return {
    tables: [...new Set(dropped.flatMap(({ tables }) => tables))],
    indexes: [...new Set(dropped.flatMap(({ indexes }) => indexes))],
    functions: [...new Set(dropped.flatMap(({ functions }) => functions))],
  };
}

/** A collection's records cannot be made again, so its table goes only if the specs list it as `retired`. */
async function dropFrom(services: Services, confirm: (outcome?: string) => Promise<void>): Promise<Dropped> {
  const { store, catalog } = services;
  const kept = new Set(catalog.tables.map(({ name }) => name));
  // A relay's cursor stays with the copies that it made, or a rollback would copy those facts again.
  const cursors = [...(await readAll(store, OWN.cursors))].flatMap(([key, { isRelay }]) =>
    isRelay || recipientOf(key) || kept.has(key) ? [] : [key],
  );
  const listed = [...(await readAll(store, OWN.contracts)).values()].flatMap(({ views = [] }) => views);
  const views = [...listed.flatMap((name) => [name, twinName(name)]), ...cursors];
  const retired = new Set(catalog.registry.retired?.map(fitIdentifier));
  const subjects = [...(await readAll(store, OWN.shapes)).keys()].filter((subject) => {
    const { kind, name } = splitSubject(subject);
    return kind === 'collection' && retired.has(name) && !kept.has(name);
  });
  // A view's cursor goes first. A table that a kill then leaves behind is emptied before a view uses it again.
  await transact(services, async (transaction) => {
    await transaction.get(OWN.deploys, LATEST);
    await confirm('nothing was pruned');
    for (const key of cursors) transaction.set(OWN.cursors, key, undefined);
  });
  return store.drop(
    catalog.tables,
    [...new Set([...views, ...retired])].filter((name) => !kept.has(name)),
    {
      ...overseerOf(services),
      confirm,
      selects: [...catalog.selects.values()],
      subjects: new Map(subjects.map((subject) => [splitSubject(subject).name, subject])),
    },
  );
}
