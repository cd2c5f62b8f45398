// `atlas dead-letters`.
import type { DeadLetter, Runtime } from '../api/runtime.js';
import { counted } from '../support/text.js';
import { formatInstant, printable, table } from '../terminal/layout.js';
import type { Colours } from '../terminal/terminal.js';
import type { Session } from './session.js';
import { checkTenant } from './tenants.js';

interface LetterResult {
  readonly id: string;
  readonly ok: boolean;
  readonly code?: string;
  readonly reason?: string;
  /** One that was discarded. */
  readonly letter?: DeadLetter;
}

const UNKNOWN = { code: 'unknown-dead-letter', reason: 'unknown-dead-letter: there is no such letter' };

function none(tenant: string | undefined): string {
  return `There are no dead letters${tenant === undefined ? '' : ` for ${tenant}`}.`;
}

function handlerOf({ kind, capability, view }: DeadLetter): string {
  return view ? `view ${view}` : `${capability} ${kind === 'sent' ? 'command' : kind}`;
}

/** Of every letter, only what is small. */
export async function allLetters(
  { deadLetters }: Runtime,
  tenant?: string,
): Promise<Pick<DeadLetter, 'id' | 'view' | 'at'>[]> {
  const all: Pick<DeadLetter, 'id' | 'view' | 'at'>[] = [];
  for (;;) {
    const letters = await deadLetters.list({ after: all.at(-1), tenant });
    if (letters.length === 0) return all;
    all.push(...letters.map(({ id, view, at }) => ({ id, view, at })));
  }
}

function letterLines(letters: readonly DeadLetter[], colours: Colours): string[] {
  const hasTenants = letters.some(({ tenant }) => tenant !== undefined);
  const cells = letters.map((letter) => [
    letter.id,
    formatInstant(letter.at),
    ...(hasTenants ? [letter.tenant ?? ''] : []),
    letter.type,
    handlerOf(letter),
  ]);
  const [heading = '', ...rows] = table(
    ['Id', 'Failed at', ...(hasTenants ? ['Tenant'] : []), 'Message', 'Handler'],
    cells,
    colours,
  );
  return [
    heading,
    ...letters.map(({ reason, rootId }, at) => {
      return `${rows[at]}\n  ${colours.red(printable(reason))} ${colours.dim(`(trace ${rootId})`)}`;
    }),
  ];
}

export async function listLetters(
  session: Session,
  {
    limit,
    discarded = false,
    tenant,
  }: { readonly limit: number; readonly discarded?: boolean; readonly tenant?: string },
): Promise<void> {
  const { runtime, show, warn, colours } = session;
  if (tenant !== undefined) checkTenant(session, '--tenant', tenant);
  const letters = await runtime.deadLetters.list({ limit, discarded, tenant });
  const hasMore = (await runtime.deadLetters.list({ limit: 1, discarded, tenant, after: letters.at(-1) })).length > 0;
  show(letters, () => {
    if (letters.length === 0) return [discarded ? 'No letter has been discarded.' : none(tenant)];
    return [
      ...letterLines(letters, colours),
      '',
      ...(hasMore ? [] : [`${counted(letters.length, discarded ? 'discarded letter' : 'dead letter')}.`]),
      discarded
        ? '--json shows their payloads.'
        : 'Mend the cause, then `atlas dead-letters retry <id>`. `discard <id>` gives up on one.',
    ];
  });
  if (hasMore)
    warn(
      letters.length < limit
        ? 'There are more, which are too large to list at once.'
        : 'There are more: raise --limit to see them.',
    );
}

function discardedLines(letter: DeadLetter): string[] {
  const { type, payload, reason, view, tenant } = letter;
  const mend = `The view still lacks this fact. Reads that could show it fail until \`atlas rebuild ${view}\` succeeds.`;
  return [
    `${type} ${JSON.stringify(payload)} for ${handlerOf(letter)}${tenant ? ` in ${tenant}` : ''}`,
    reason,
    ...(view ? [mend] : []),
  ];
}

/** With no ids, it handles every letter, or every one of `tenant`, oldest first. */
async function handleEach(
  session: Session,
  given: readonly string[],
  tenant: string | undefined,
  [done, failed]: readonly [done: string, failed: string],
  handle: (id: string) => Promise<Omit<LetterResult, 'id'>>,
): Promise<void> {
  const { runtime, show, fail, colours } = session;
  if (tenant !== undefined) checkTenant(session, '--tenant', tenant);
  const ids = given.length === 0 ? (await allLetters(runtime, tenant)).map(({ id }) => id) : given;
  const results: LetterResult[] = [];
  for (const id of ids) results.push({ id, ...(await handle(id.toLowerCase())) });
  if (results.some(({ ok }) => !ok)) fail();
  const lines = ({ id, ok, reason, letter }: LetterResult): string[] => [
    printable(id) + (ok ? `  ${colours.green(done)}` : `  ${colours.red(failed)}: ${printable(reason ?? '')}`),
    ...(letter ? discardedLines(letter) : []).map((line) => `  ${printable(line)}`),
  ];
  show(results, () => (results.length > 0 ? results.flatMap(lines) : [none(tenant)]));
}

export async function retryLetters(session: Session, ids: readonly string[], tenant?: string): Promise<void> {
  const { runtime, database } = session;
  // The word is "retried" and not "delivered", because a task has only been queued again.
  await handleEach(session, ids, tenant, ['retried', 'not delivered'], async (id) => {
    const outcome = await runtime.deadLetters.retry(id);
    return outcome.ok ? { ok: true } : { ok: false, code: outcome.code, reason: outcome.reason };
  });
  if (database.isEmbedded) await runtime.drain();
}

export function discardLetters(session: Session, ids: readonly string[], tenant?: string): Promise<void> {
  const { deadLetters } = session.runtime;
  return handleEach(session, ids, tenant, ['discarded', 'not discarded'], async (id) => {
    const letter = await deadLetters.get(id);
    return letter && (await deadLetters.discard(id)) ? { ok: true, letter } : { ok: false, ...UNKNOWN };
  });
}
