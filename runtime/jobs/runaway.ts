// Bounds what one chain may cause. Past the bound its messages are held, all behind one dead letter, and none is lost.
import type { Failure } from '../decide/failure.js';
import type { Services } from '../services/services.js';
import { type Letter, OWN } from '../stores/own-tables.js';
import { groupBy } from '../support/objects.js';
import { transact } from '../transaction/transact.js';
import type { Transaction } from '../transaction/transaction.js';
import { type Cause, producedBy, type Verdict } from './job.js';
import { chainLetterId, type Handled, letterOf, settle } from './letters.js';
import { chainOf, Runaway } from './messages.js';
import { followRejection } from './rejections.js';

/** Counts what decisions have caused. It is called after their commit, so that a run which is repeated counts once. */
export async function countCaused(
  services: Services,
  decided: readonly { readonly message: Cause; readonly verdict: Verdict }[],
): Promise<void> {
  const { chains } = services;
  const toSave = new Map<string, number>();
  for (const { message, verdict } of decided) {
    const { length } = producedBy(verdict);
    if (length === 0) continue;
    const chain = chainOf(message);
    const unsaved = chains.add(chain, length);
    if (unsaved > 0) toSave.set(chain, (toSave.get(chain) ?? 0) + unsaved);
  }
  if (toSave.size === 0) return;
  const totals = await transact(services, async (transaction) => {
    transaction.wantAll(OWN.chains, toSave.keys());
    const sums = new Map<string, number>();
    for (const [chain, unsaved] of toSave) {
      const messages = ((await transaction.get(OWN.chains, chain))?.messages ?? 0) + unsaved;
      transaction.set(OWN.chains, chain, { messages, at: services.clock() });
      sums.set(chain, messages);
    }
    return sums;
  });
  // Others wait behind a runaway chain long before it is stopped, so the one commit that passes this mark says why.
  const mark = chains.most / 10;
  for (const [chain, total] of totals) {
    chains.noteSaved(chain, total);
    if (total < mark || total - (toSave.get(chain) ?? 0) >= mark) continue;
    const { type, rootId } = decided.map(({ message }) => message).findLast((one) => chainOf(one) === chain) as Cause;
    const details = { type, rootId, messages: total, maxMessages: chains.most };
    services.log({ level: 'warn', message: 'one root has caused a tenth of maxMessages, and may be a loop', details });
  }
}

async function isHeld(transaction: Transaction, message: Cause, failure: Failure): Promise<boolean> {
  if (failure instanceof Runaway) return true;
  // A wide chain that gets too deep would leave as many dead letters as one that grows too large.
  return failure.code === 'depth-exceeded' && (await transaction.get(OWN.chains, chainOf(message))) !== undefined;
}

/** Gives the first message with its letter, if the chain had none yet. */
async function hold(
  services: Services,
  transaction: Transaction,
  chain: string,
  held: readonly Handled[],
): Promise<Handled[]> {
  const messages = held.map(({ addressee: { kind, capability }, message }) => ({ kind, capability, message }));
  // The id that is minted rises, so the messages are taken up again in their order.
  transaction.insert(OWN.held, services.mintId(), { chain, messages });
  const id = chainLetterId(chain);
  transaction.wantAll(OWN.letters, [id]);
  if (await transaction.get(OWN.discarded, id)) return [];
  const first = held[0] as Handled;
  const existing = await transaction.get(OWN.letters, id);
  const letter = existing ?? { ...(letterOf(services, first) as Letter), chain };
  // One that exists is written too, so that a retry which is about to remove it sees that more is held.
  transaction.set(OWN.letters, id, letter);
  return existing ? [] : [{ ...first, letter }];
}

/** Settles each message, but holds those of a runaway chain. Gives those to report after the commit. */
export async function settleOrHold(
  services: Services,
  transaction: Transaction,
  decided: readonly Handled[],
): Promise<Handled[]> {
  const [settled, held]: [Handled[], Handled[]] = [[], []];
  for (const one of decided.map((handled) => followRejection(services, transaction, handled))) {
    const { message, verdict } = one;
    if (verdict.kind === 'failed' && (await isHeld(transaction, message, verdict.failure))) held.push(one);
    else settled.push(settle(services, transaction, one));
  }
  for (const [chain, ofChain] of groupBy(held, ({ message }) => chainOf(message)))
    settled.push(...(await hold(services, transaction, chain, ofChain)));
  return settled;
}
