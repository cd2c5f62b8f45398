// `migrate({ prune: true })`.
import type { Dropped } from '../api/runtime.js';
import { splitSubject } from '../releases/contract.js';
import type { Presence } from '../releases/presence.js';
import type { Services } from '../services/services.js';
import { Refused } from '../stores/errors.js';
import { OWN } from '../stores/own-tables.js';
import { readAll } from '../stores/scan.js';
import { recipientOf } from '../stores/store.js';
import { fitIdentifier, twinName } from '../stores/table.js';
import { transact } from '../transaction/transact.js';

/** A collection's records cannot be made again, so its table goes only if the specs list it as `retired`. */
export async function dropUnused(services: Services, presence: Presence): Promise<Dropped> {
  const { store, catalog } = services;
  if ((await presence.alive()).some(({ contract }) => contract !== presence.identity.contract)) {
    throw new Refused(
      'The release was migrated, but nothing was pruned: a process of another release is running, or was killed less ' +
        'than 30 seconds ago. Prune again once it is gone.',
    );
  }
  const kept = new Set(catalog.tables.map(({ name }) => name));
  const cursors = [...(await readAll(store, OWN.cursors)).keys()].filter((key) => !recipientOf(key) && !kept.has(key));
  const listed = [...(await readAll(store, OWN.contracts)).values()].flatMap(({ views = [] }) => views);
  const views = [...listed.flatMap((name) => [name, twinName(name)]), ...cursors];
  const retired = new Set(catalog.registry.retired?.map(fitIdentifier));
  const subjects = [...(await readAll(store, OWN.shapes)).keys()].filter((subject) => {
    const { kind, name } = splitSubject(subject);
    return kind === 'collection' && retired.has(name) && !kept.has(name);
  });
  // What points to a table goes first. A table that a kill then leaves behind is emptied before a view uses it again.
  await transact(services, async (transaction) => {
    for (const key of cursors) transaction.set(OWN.cursors, key, undefined);
    for (const subject of subjects) transaction.set(OWN.shapes, subject, undefined);
  });
  return store.drop(
    catalog.tables,
    [...new Set([...views, ...retired])].filter((name) => !kept.has(name)),
  );
}
