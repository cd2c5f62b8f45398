import type { DeadLetter } from '../api/runtime.js';
import { Failure } from '../decide/failure.js';
import { Secrets } from '../decide/secrets.js';
import type { Delivery } from '../delivery/delivery.js';
import { enqueueTask } from '../delivery/task-records.js';
import { assertWhole } from '../delivery/view-builds.js';
import { decideBatch } from '../jobs/batch.js';
import { openJob } from '../jobs/inbound.js';
import { describeRefusal, trace, type Verdict } from '../jobs/job.js';
import { type Letter, writeLetter } from '../jobs/letters.js';
import type { Outcome } from '../spec/outcome.js';
import { formats } from '../spec/shapes/formats.js';
import type { Json } from '../spec/shapes/shape.js';
import { OWN } from '../stores/own-tables.js';
import { ordered, scan } from '../stores/scan.js';
import { plain } from '../support/objects.js';
import { transact } from '../transaction/transact.js';

const UNKNOWN = {
  ok: false,
  code: 'unknown-dead-letter',
  params: {},
  reason: 'unknown-dead-letter: there is no such letter',
} as const;

async function find({ services }: Delivery, id: string): Promise<Letter | undefined> {
  if (!formats.uuid(id)) return undefined;
  const [stored] = await services.store.load([{ table: OWN.letters, key: id }]);
  return stored?.value as Letter | undefined;
}

export async function listLetters({ services }: Delivery, limit = 1000): Promise<DeadLetter[]> {
  if (!Number.isSafeInteger(limit) || limit < 0)
    throw new TypeError('deadLetters.list: `limit` must be a whole number.');
  const { rows } = await services.store.page(ordered(OWN.letters, 'at', [], limit));
  return rows.map(({ key: id, value }) => {
    const { kind, capability, view, code, reason, message, rootId, at } = value as Letter;
    const about = { type: message.type, messageId: message.id, rootId, payload: plain(message.payload) as Json };
    return { id, kind, capability, ...(view && { view }), code, reason, ...about, at: new Date(at).toISOString() };
  });
}

export async function discardLetter({ services }: Delivery, id: string): Promise<boolean> {
  if (!formats.uuid(id)) return false;
  return transact(services, async (transaction) => {
    const letter = await transaction.get<Letter>(OWN.letters, id);
    if (letter) transaction.set(OWN.letters, id, undefined);
    return letter !== undefined;
  });
}

/** A row's history has a gap that later facts built on, so only replaying them all mends it. */
async function retryProjection(
  delivery: Delivery,
  id: string,
  { message }: Letter,
  view: string,
): Promise<Outcome<undefined>> {
  if (delivery.services.catalog.views.has(view)) await delivery.views.rebuild(view);
  else await discardLetter(delivery, id);
  const again = await find(delivery, id);
  return again
    ? { ok: false, code: again.code, params: {}, reason: again.reason }
    : { ok: true, id: message.id, result: undefined };
}

export async function retryLetter(delivery: Delivery, id: string): Promise<Outcome<undefined>> {
  const { services, views, presence } = delivery;
  const startedAt = performance.now();
  const letter = await find(delivery, id);
  if (!letter) return UNKNOWN;
  if (letter.view !== undefined) return retryProjection(delivery, id, letter, letter.view);

  const { kind, capability } = letter;
  const message = { ...letter.message, depth: 0 };
  const opened = await presence.confirm((peers) => openJob(services, capability, message, peers));
  const job = 'value' in opened ? opened.value : undefined;
  const secrets = job?.secrets ?? new Secrets();
  const isTask = job?.handler.kind === 'task';
  const verdict = await views.reading(job && !isTask ? [job.handler] : [], 'head', (builds) =>
    transact(services, async (transaction): Promise<Verdict | undefined> => {
      if (!(await transaction.get(OWN.letters, id))) return undefined;
      let decided: Verdict = { kind: 'accepted', result: undefined, produced: [] };
      if (isTask) enqueueTask(transaction, message, services.clock());
      else if (job) [decided = decided] = await decideBatch(services, transaction, [job]);
      else {
        const problem = 'failure' in opened ? opened.failure : 'obstacle' in opened && opened.obstacle;
        decided = {
          kind: 'failed',
          failure:
            problem instanceof Failure
              ? problem
              : new Failure('unknown-command', 'only the code of another process can handle it'),
        };
      }
      await assertWhole(transaction.session, builds);
      if (decided.kind === 'failed')
        writeLetter(services, transaction, { kind, capability }, letter.message, decided.failure, secrets);
      else transaction.set(OWN.letters, id, undefined);
      return decided;
    }),
  );
  if (!verdict) return UNKNOWN;
  const outcome = verdict.kind === 'failed' ? 'dead-letter' : verdict.kind === 'rejected' ? 'ignored' : 'accepted';
  if (!isTask)
    trace(services, { kind, capability, message, secrets, attempts: job?.attempts ?? 0, startedAt }, verdict, outcome);
  return verdict.kind === 'failed'
    ? describeRefusal(verdict, secrets, true)
    : { ok: true, id: message.id, result: undefined };
}

/** Commands that arrived while no process had their handler, as between two releases, are delivered once one has. */
export async function retryUnhandled(delivery: Delivery): Promise<void> {
  const { store, catalog } = delivery.services;
  for await (const rows of scan(
    store,
    ordered(OWN.letters, undefined, [{ field: 'code', is: 'eq', value: 'unknown-command' }]),
  )) {
    const handled = rows.filter(({ value }) => catalog.recipients.has((value as Letter).message.type));
    handled.sort((a, b) => ((a.value as Letter).message.id < (b.value as Letter).message.id ? -1 : 1));
    for (const { key } of handled) await retryLetter(delivery, key);
  }
}
