export const ACTOR = { id: 'ada', roles: [] };

/**
 * Leaves something of every kind in a database: records, numbered and unnumbered messages, a view, cursors, receipts,
 * timers, tasks and a dead letter. `code` is a release's runtime with its `notes`. Gives a page's `next`.
 */
export async function fill({ createRuntime, notes }, store: () => unknown): Promise<string> {
  const clock = () => Date.parse('2026-03-01T09:00:00Z');
  const open = () => createRuntime({ registry: notes(true), store: store(), clock, log() {} });
  const worker = open();
  for (const key of ['dead', 'delivered']) await worker.dispatch('Note', { key }, { actor: ACTOR, id: key });
  await worker.drain();
  await worker.dispatch('Note', { key: 'numbered' }, { actor: ACTOR });
  const { next } = (await worker.query('Keys', {}, { actor: ACTOR })).result;
  await worker.stop();
  const caller = open();
  await caller.dispatch('Note', { key: 'unnumbered' }, { actor: ACTOR });
  await caller.stop();
  return next;
}
