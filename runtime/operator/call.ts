// `atlas dispatch` and `atlas query`.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { SYSTEM } from '../decide/admit.js';
import { roundedActor, roundedInput } from '../http/numbers.js';
import type { Refusal } from '../http/problem.js';
import { adviceOnRelease } from '../server/database.js';
import type { Application } from '../server/settings.js';
import type { Outcome, Rejected } from '../spec/outcome.js';
import type { Actor, Registry } from '../spec/registry.js';
import { closest } from '../support/closest.js';
import { BadJson, parseJson } from '../support/json.js';
import { messageOf } from '../support/text.js';
import { tellsOfErasure } from '../tenants/erased.js';
import { printable } from '../terminal/layout.js';
import { type Invocation, Misuse } from '../terminal/terminal.js';
import { type Session, withSession } from './session.js';
import { requireTenancy } from './tenants.js';

export const ACTOR_FORMS = 'ada, grace:admin,staff or {"id":"ada","roles":[],…}';

function isJson(actor: string): boolean {
  return actor.trimStart().startsWith('{');
}

/** An actor as a person types one: an id, an id with roles, or JSON. Undefined when it is none. Throws `BadJson`. */
export function namedActor(text: string): Actor | null | undefined {
  if (text === SYSTEM.id) return SYSTEM;
  if (text === 'null') return null;
  // The runtime checks its fields.
  if (isJson(text)) return { roles: [], ...(parseJson(text) as Pick<Actor, 'id'>) };
  const [, id, roles = ''] = /^([^:]+)(?::(.*))?$/.exec(text) ?? [];
  return id ? { id, roles: roles.split(/[\s,]+/).filter((role) => role !== '') } : undefined;
}

/** The refusal of a text that `namedActor` has read, if that rounded a number. */
export function roundedNamedActor(text: string, { actor }: Registry): Refusal | undefined {
  return isJson(text) ? roundedActor(text, actor) : undefined;
}

export interface CallOptions {
  readonly actor?: string;
  readonly id?: string;
  readonly tenant?: string;
  readonly drain?: boolean;
  readonly json?: boolean;
}

export interface Call extends CallOptions {
  readonly kind: 'command' | 'query';
  readonly type: string;
  /** JSON, `@file` or `-`. */
  readonly input: string;
}

const INPUT_FORMS = `Give JSON in single quotes, such as '{"orderId":"o1"}', or @file.json, or - for standard input.`;

async function readInput({ terminal }: Invocation, source: string): Promise<{ text: string; value: unknown }> {
  const file = source.startsWith('@') ? source.slice(1) : undefined;
  const name = source === '-' ? 'standard input' : file || 'the input';
  try {
    const bytes =
      source === '-'
        ? await buffer(terminal.stdin)
        : file
          ? readFileSync(resolve(terminal.cwd, file))
          : Buffer.from(source);
    const text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    return { text, value: parseJson(text) };
  } catch (error) {
    if (error instanceof BadJson)
      throw new Misuse(`${name} is ${error.message}`, file || source === '-' ? undefined : INPUT_FORMS);
    if ((error as NodeJS.ErrnoException).code === 'ERR_ENCODING_INVALID_ENCODED_DATA')
      throw new Misuse(`${name} is not UTF-8`, 'Save it as UTF-8, and not as UTF-16 ("Unicode") or ANSI.');
    throw new Misuse(`${name} cannot be read: ${messageOf(error)}`, INPUT_FORMS);
  }
}

function readActor(text: string | undefined): Actor | null {
  let cause = '';
  try {
    const actor = text === undefined ? null : namedActor(text);
    if (actor !== undefined) return actor;
  } catch (error) {
    if (error instanceof BadJson) cause = `: it is ${error.message}`;
  }
  throw new Misuse(`--as does not name an actor${cause}`, `Write it as ${ACTOR_FORMS}.`);
}

function asOutcome({ code, cause, params }: Refusal): Outcome {
  return { ok: false, code, params, reason: `${code}: ${cause}` };
}

function adviceOn(
  { kind, type, actor, tenant }: Call,
  { code, params, reason }: Rejected,
  { capabilities, tenancy }: Registry,
): string | undefined {
  const own = capabilities.flatMap((owner): readonly { name: string; access: unknown }[] =>
    kind === 'command' ? owner.commands : owner.queries,
  );
  if (code === `unknown-${kind}`) {
    const near = closest(
      type,
      own.map(({ name }) => name),
    );
    return near && `Did you mean ${near}?`;
  }
  if (code === 'forbidden' && own.some(({ name, access }) => name === type && access === 'internal'))
    return 'Add --as system.';
  if (code === 'unauthenticated' && actor === undefined) return 'Say who asks: --as ada, or --as grace:admin.';
  if (code === 'tenant-required' && params.actorField) return `Give --as another \`${params.actorField}\`.`;
  if (code === 'tenant-required' && tenant === undefined) {
    const field = tenancy && 'actor' in tenancy && actor !== undefined && actor !== SYSTEM.id && tenancy.actor;
    return field ? `Say for whom: --as '{"id":"ada","${field}":"acme"}'.` : 'Say for whom: --tenant acme.';
  }
  if (code === 'forbidden' && tenancy && 'members' in tenancy && tenant !== undefined)
    return `Members and their roles are the records of ${tenancy.members} in that tenant. Roles in --as do not count there.`;
  return code === 'store-failed' ? adviceOnRelease(reason) : undefined;
}

function describe(session: Session, call: Call, outcome: Outcome): string[] {
  const { green, red, cyan, dim } = session.colours;
  if (outcome.ok) {
    const result = outcome.result === undefined ? [] : [printable(JSON.stringify(outcome.result, null, 2))];
    return call.kind === 'query' ? result : [`${green('Accepted')} ${dim(outcome.id)}`, ...result];
  }
  const reason = printable(session.lastFailure() ?? outcome.reason);
  const advice = tellsOfErasure(reason) ? undefined : adviceOn(call, outcome, session.runtime.registry);
  return [`${red('Refused')} ${reason}`, ...(advice ? [`${cyan('help')}: ${advice}`] : [])];
}

export async function call(invocation: Invocation, application: Application, given: Call): Promise<void> {
  const { kind, type, id, tenant, json } = given;
  const actor = readActor(given.actor);
  const { text, value: input } = await readInput(invocation, given.input);
  await withSession(invocation, application, { json }, async (session) => {
    const { runtime, database } = session;
    if (tenant !== undefined) requireTenancy(session, '--tenant');
    const rounded =
      roundedNamedActor(given.actor ?? '', runtime.registry) ??
      roundedInput(text, runtime.registry, { isCommand: kind === 'command', type });
    const outcome = rounded
      ? asOutcome(rounded)
      : await (kind === 'command'
          ? runtime.dispatch(type, input, { actor, id, tenant })
          : runtime.query(type, input, { actor, tenant }));
    session.show(outcome, () => describe(session, given, outcome));
    if (!outcome.ok) session.fail();
    // No other process can deliver from the embedded database.
    else if (kind === 'command' && (given.drain ?? database.isEmbedded)) await runtime.drain();
  });
}
