import type { Catalog } from '../../decide/catalog.js';
import type { Handler } from '../../decide/handler.js';

const known = new WeakMap<Handler, ReadonlySet<string>>();

function successorsOf({ recipients, reactions }: Catalog, handler: Handler): Handler[] {
  const onFailure = handler.kind === 'task' ? recipients.get(handler.name)?.task?.onFailure : undefined;
  const sent = [...handler.sends, ...handler.schedules, ...(onFailure ? [onFailure] : [])];
  return [
    ...sent.flatMap((type) => recipients.get(type)?.handler ?? []),
    ...handler.emits.flatMap((fact) => [...reactions.values()].flatMap((byFact) => byFact.get(fact) ?? [])),
  ];
}

/** The collections that a task's ending may change, through any chain of commands and facts that the contracts allow. */
export function reachOf(catalog: Catalog, type: string): ReadonlySet<string> {
  const task = catalog.recipients.get(type)?.handler as Handler;
  let collections = known.get(task);
  if (!collections) {
    const reached = new Set([task]);
    for (const handler of reached) for (const next of successorsOf(catalog, handler)) reached.add(next);
    const writers = [...reached].filter(({ kind }) => kind !== 'task');
    collections = new Set(writers.flatMap(({ capability }) => capability.collections.map(({ name }) => name)));
    known.set(task, collections);
  }
  return collections;
}
