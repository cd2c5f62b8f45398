// `atlas dispatch` and `atlas query`.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { SYSTEM } from '../decide/admit.js';
import { adviceOnRelease } from '../server/database.js';
import type { Application } from '../server/settings.js';
import type { Outcome, Rejected } from '../spec/outcome.js';
import type { Actor, Registry } from '../spec/registry.js';
import { closest } from '../support/closest.js';
import { messageOf } from '../support/text.js';
import { printable } from '../terminal/layout.js';
import { type Invocation, Misuse } from '../terminal/terminal.js';
import { type Session, withSession } from './session.js';

export const ACTOR_FORMS = 'ada, grace:admin,staff or {"id":"ada","roles":[],…}';

/** An actor as a person types one: an id, an id with roles, or JSON. Undefined when it is none of these. */
export function namedActor(text: string): Actor | null | undefined {
  if (text === SYSTEM.id) return SYSTEM;
  if (text === 'null') return null;
  if (!text.trimStart().startsWith('{')) {
    const [, id, roles = ''] = /^([^:]+)(?::(.*))?$/.exec(text) ?? [];
    return id ? { id, roles: roles.split(/[\s,]+/).filter((role) => role !== '') } : undefined;
  }
  try {
    // The runtime checks its fields.
    return { roles: [], ...JSON.parse(text) };
  } catch {
    return undefined;
  }
}

export interface CallOptions {
  readonly actor?: string;
  readonly id?: string;
  readonly drain?: boolean;
  readonly json?: boolean;
}

export interface Call extends CallOptions {
  readonly kind: 'command' | 'query';
  readonly type: string;
  /** JSON, `@file` or `-`. */
  readonly input: string;
}

async function readInput({ terminal }: Invocation, source: string): Promise<unknown> {
  const file = source.startsWith('@') ? resolve(terminal.cwd, source.slice(1)) : undefined;
  try {
    const bytes = source === '-' ? await buffer(terminal.stdin) : file ? readFileSync(file) : Buffer.from(source);
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch (error) {
    // The parser's own message quotes the input, which may be sensitive.
    const cause = error instanceof SyntaxError ? 'it is not valid JSON' : messageOf(error);
    const help = `Give UTF-8 JSON in single quotes, such as '{"orderId":"o1"}', or @file.json, or - for standard input.`;
    throw new Misuse(`the input cannot be read: ${cause}`, help);
  }
}

function readActor(text: string | undefined): Actor | null {
  const actor = text === undefined ? null : namedActor(text);
  if (actor === undefined) throw new Misuse('--as does not name an actor', `Write it as ${ACTOR_FORMS}.`);
  return actor;
}

function adviceOn(
  { kind, type, actor }: Call,
  { code, reason }: Rejected,
  { capabilities }: Registry,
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
  return code === 'store-failed' ? adviceOnRelease(reason) : undefined;
}

function describe(session: Session, call: Call, outcome: Outcome): string[] {
  const { green, red, cyan, dim } = session.colours;
  if (outcome.ok) {
    const result = outcome.result === undefined ? [] : [printable(JSON.stringify(outcome.result, null, 2))];
    return call.kind === 'query' ? result : [`${green('Accepted')} ${dim(outcome.id)}`, ...result];
  }
  const advice = adviceOn(call, outcome, session.runtime.registry);
  const reason = printable(session.lastFailure() ?? outcome.reason);
  return [`${red('Refused')} ${reason}`, ...(advice ? [`${cyan('help')}: ${advice}`] : [])];
}

export async function call(invocation: Invocation, application: Application, given: Call): Promise<void> {
  const { kind, type, id, json } = given;
  const actor = readActor(given.actor);
  const input = await readInput(invocation, given.input);
  await withSession(invocation, application, { json, migrates: kind === 'command' }, async (session) => {
    const { runtime, database } = session;
    const outcome = await (kind === 'command'
      ? runtime.dispatch(type, input, { actor, id })
      : runtime.query(type, input, { actor }));
    session.show(outcome, () => describe(session, given, outcome));
    if (!outcome.ok) session.fail();
    // No other process can deliver from the embedded database.
    else if (kind === 'command' && (given.drain ?? database.isEmbedded)) await runtime.drain();
  });
}
