import { admitActor, admitInput, checkAccess } from '../decide/admit.js';
import { asFailure, Failure } from '../decide/failure.js';
import type { Handler } from '../decide/handler.js';
import { storableKey } from '../decide/keys.js';
import { Secrets } from '../decide/secrets.js';
import type { Views } from '../delivery/views.js';
import { type Cause, describeRefusal, type Job, trace, type Verdict } from '../jobs/job.js';
import { claimReceipt } from '../jobs/receipts.js';
import type { Services } from '../services/services.js';
import type { Outcome } from '../spec/outcome.js';
import { oneLine } from '../support/text.js';
import { GroupCommit } from './group-commit.js';
import { GAVE_UP } from './line.js';
import { Queries } from './queries.js';

export interface Call {
  readonly kind: 'command' | 'query';
  readonly type: string;
  readonly input: unknown;
  readonly options:
    | { readonly actor?: unknown; readonly id?: unknown; readonly signal?: AbortSignal | undefined }
    | undefined;
}

const LONGEST_TYPE = 100;

function unlessGivenUp(opening: Promise<void>, signal: AbortSignal | undefined): Promise<void> {
  if (!signal) return opening;
  // Many calls may share a signal, so each listens to one of its own.
  const own = AbortSignal.any([signal]);
  return new Promise<void>((resolve, reject) => {
    own.onabort = () => reject(GAVE_UP);
    opening.then(resolve, reject);
  }).finally(() => {
    own.onabort = null;
  });
}

/** The path of a caller's command or query, from its handler to its outcome. */
export class Dispatcher {
  private readonly groupCommit: GroupCommit;
  private readonly queries: Queries;

  /** `opening` gives a promise for as long as the runtime is not ready for use. */
  constructor(
    private readonly services: Services,
    private readonly views: Views,
    private readonly opening: () => Promise<void> | undefined,
  ) {
    this.groupCommit = new GroupCommit(services);
    this.queries = new Queries(services);
  }

  /** It never throws. */
  async answer(call: Call): Promise<Outcome> {
    const { services } = this;
    const { kind, type } = call;
    const startedAt = services.trace ? performance.now() : 0;
    const handler =
      kind === 'query' ? services.catalog.queries.get(type) : services.catalog.recipients.get(type)?.handler;
    const id = services.mintId();
    const name = handler?.name ?? oneLine(typeof type === 'string' ? type : typeof type, LONGEST_TYPE);
    const message: Cause = { id, type: name, causeId: null, rootId: id, depth: 0 };
    const secrets = new Secrets();
    let job: Job | undefined;
    let verdict: Verdict;
    try {
      if (handler?.kind !== kind) throw this.unknown(kind, name);
      const admitted = this.admit(handler, call, message, secrets);
      job = admitted;
      if (admitted.signal?.aborted) throw GAVE_UP;
      const opening = this.opening();
      if (opening) await unlessGivenUp(opening, admitted.signal);
      verdict = await this.views.reading([admitted], handler.fresh === false ? 0 : 'head', () =>
        kind === 'query' ? this.queries.submit(admitted) : this.groupCommit.submit(admitted),
      );
    } catch (error) {
      verdict = { kind: 'failed', failure: asFailure(error) };
    }
    const capability = handler?.capability.name ?? null;
    trace(
      services,
      { kind, capability, message, secrets, attempts: job?.attempts ?? 0, startedAt },
      verdict,
      verdict.kind,
    );
    if (verdict.kind === 'accepted') return { ok: true, id, result: verdict.result };
    return verdict.kind === 'replayed'
      ? { ok: true, id: verdict.id, result: verdict.result }
      : describeRefusal(verdict, secrets, false);
  }

  private unknown(kind: Call['kind'], type: string): Failure {
    const { queries, recipients } = this.services.catalog;
    const other = (queries.get(type) ?? recipients.get(type)?.handler)?.kind;
    return new Failure(
      `unknown-${kind}`,
      other ? `${type} is a ${other}, not a ${kind}` : `no capability has a ${kind} called ${type}`,
    );
  }

  private admit(handler: Handler, { kind, input: given, options }: Call, message: Cause, secrets: Secrets): Job {
    const { actor: extras } = this.services.catalog.registry;
    const actor = admitActor(options?.actor, extras);
    checkAccess(handler, actor);
    // The id travels in every message that the command causes, and the log could never take in one that it cannot store.
    if (kind === 'command' && actor) storableKey(actor.id, "the actor's id");
    const input = admitInput(handler, given);
    secrets.collect(handler.input, input);
    if (extras) secrets.collect(extras, actor);
    const id = kind === 'command' ? (options?.id ?? undefined) : undefined;
    const receipt = id === undefined ? undefined : claimReceipt(id, actor, handler.name, input, given);
    return {
      handler,
      message: { ...message, by: actor?.id },
      input,
      actor,
      secrets,
      receipt,
      signal: options?.signal,
      attempts: 0,
      checked: [],
    };
  }
}
