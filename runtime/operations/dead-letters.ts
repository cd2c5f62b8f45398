import type { DeadLetter } from '../api.js';
import { Failure } from '../decide/failure.js';
import { Secrets } from '../decide/secrets.js';
import { openJob } from '../delivery/inbound.js';
import { type Letter, writeLetter } from '../delivery/letters.js';
import { enqueueTask } from '../delivery/task-records.js';
import { assertWhole } from '../delivery/view-builds.js';
import type { Engine } from '../engine.js';
import type { Outcome } from '../outcome.js';
import { formats } from '../shapes/formats.js';
import type { Json } from '../shapes/shape.js';
import { OWN } from '../stores/own-tables.js';
import { plain } from '../support/objects.js';
import { decideBatch } from '../transaction/batch.js';
import { describeRefusal, trace, type Verdict } from '../transaction/job.js';
import { ordered, scan } from '../transaction/scan.js';
import { transact } from '../transaction/transact.js';

const UNKNOWN = {
  ok: false,
  code: 'unknown-dead-letter',
  params: {},
  reason: 'unknown-dead-letter: there is no such letter',
} as const;

async function find({ context }: Engine, id: string): Promise<Letter | undefined> {
  if (!formats.uuid(id)) return undefined;
  const [stored] = await context.store.load([{ table: OWN.letters, key: id }]);
  return stored?.value as Letter | undefined;
}

export async function listLetters({ context }: Engine, limit = 1000): Promise<DeadLetter[]> {
  if (!Number.isSafeInteger(limit) || limit < 0)
    throw new TypeError('deadLetters.list: `limit` must be a whole number.');
  const { rows } = await context.store.page(ordered(OWN.letters, 'at', [], limit));
  return rows.map(({ key: id, value }) => {
    const { kind, capability, view, code, reason, message, rootId, at } = value as Letter;
    const about = { type: message.type, messageId: message.id, rootId, payload: plain(message.payload) as Json };
    return { id, kind, capability, ...(view && { view }), code, reason, ...about, at: new Date(at).toISOString() };
  });
}

export async function discardLetter({ context }: Engine, id: string): Promise<boolean> {
  if (!formats.uuid(id)) return false;
  return transact(context, async (transaction) => {
    const letter = await transaction.get<Letter>(OWN.letters, id);
    if (letter) transaction.set(OWN.letters, id, undefined);
    return letter !== undefined;
  });
}

/** A row's history has a gap that later facts built on, so only replaying them all mends it. */
async function retryProjection(
  engine: Engine,
  id: string,
  { message }: Letter,
  view: string,
): Promise<Outcome<undefined>> {
  if (engine.context.catalog.views.has(view)) await engine.views.rebuild(view);
  else await discardLetter(engine, id);
  const again = await find(engine, id);
  return again
    ? { ok: false, code: again.code, params: {}, reason: again.reason }
    : { ok: true, id: message.id, result: undefined };
}

export async function retryLetter(engine: Engine, id: string): Promise<Outcome<undefined>> {
  const { context, views, presence } = engine;
  const startedAt = performance.now();
  const letter = await find(engine, id);
  if (!letter) return UNKNOWN;
  if (letter.view !== undefined) return retryProjection(engine, id, letter, letter.view);

  const { kind, capability } = letter;
  const message = { ...letter.message, depth: 0 };
  const opened = await presence.confirm((peers) => openJob(context, capability, message, peers));
  const job = 'value' in opened ? opened.value : undefined;
  const secrets = job?.secrets ?? new Secrets();
  const isTask = job?.handler.kind === 'task';
  const verdict = await views.reading(job && !isTask ? [job.handler] : [], 'head', (builds) =>
    transact(context, async (transaction): Promise<Verdict | undefined> => {
      if (!(await transaction.get(OWN.letters, id))) return undefined;
      let decided: Verdict = { kind: 'accepted', result: undefined, produced: [] };
      if (isTask) enqueueTask(transaction, message, context.clock());
      else if (job) [decided = decided] = await decideBatch(context, transaction, [job]);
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
        writeLetter(context, transaction, { kind, capability }, letter.message, decided.failure, secrets);
      else transaction.set(OWN.letters, id, undefined);
      return decided;
    }),
  );
  if (!verdict) return UNKNOWN;
  const outcome = verdict.kind === 'failed' ? 'dead-letter' : verdict.kind === 'rejected' ? 'ignored' : 'accepted';
  if (!isTask)
    trace(context, { kind, capability, message, secrets, attempts: job?.attempts ?? 0, startedAt }, verdict, outcome);
  return verdict.kind === 'failed'
    ? describeRefusal(verdict, secrets, true)
    : { ok: true, id: message.id, result: undefined };
}

/** Commands that arrived while no process had their handler, as between two releases, are delivered once one has. */
export async function retryUnhandled(engine: Engine): Promise<void> {
  const { store, catalog } = engine.context;
  for await (const rows of scan(
    store,
    ordered(OWN.letters, undefined, [{ field: 'code', is: 'eq', value: 'unknown-command' }]),
  )) {
    const handled = rows.filter(({ value }) => catalog.recipients.has((value as Letter).message.type));
    handled.sort((a, b) => ((a.value as Letter).message.id < (b.value as Letter).message.id ? -1 : 1));
    for (const { key } of handled) await retryLetter(engine, key);
  }
}
