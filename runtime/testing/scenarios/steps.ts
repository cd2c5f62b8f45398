// What each kind of step does to a world, and what it expects of it.
import { SYSTEM } from '../../decide/admit.js';
import { type Outcome, RUNTIME_CODES } from '../../spec/outcome.js';
import type { PendingTask } from '../../stores/own-tables.js';
import { type Fields, isObject, own, plain } from '../../support/objects.js';
import { problem } from '../examples/example.js';
import { type Expect, type Observed, type Unmet, unmet, unmetValue } from '../expect/expectation.js';
import { listed, mismatches, shown } from '../expect/match.js';
import { neverSettles } from './finding.js';
import type { HandledMessage } from './journal.js';
import {
  type CallStep,
  calledType,
  type DeliveryStep,
  isCallStep,
  partiesOf,
  type RecordStep,
  type Step,
  savedPath,
  type TaskStep,
} from './scenario.js';
import type { World } from './world.js';

/** The scenario asks for something that is not there. */
export class Unplayable {
  constructor(readonly problem: string) {}
}

function lookUp(text: string, saved: ReadonlyMap<string, unknown>): unknown {
  const [name = '', ...steps] = savedPath(text);
  let value = saved.get(name);
  for (const step of steps)
    value = typeof value === 'object' && value !== null ? own(value as Record<string, unknown>, step) : undefined;
  if (value === undefined) throw new Unplayable(`there is no ${text}, since ${name} is ${shown(saved.get(name))}`);
  return value;
}

/** A copy with each `{ $saved: … }` replaced by what it names. */
export function withSaved<T>(value: T, saved: ReadonlyMap<string, unknown>): T {
  if (Array.isArray(value)) return value.map((item) => withSaved(item, saved)) as T;
  if (!isObject(value)) return value;
  const entries = Object.entries(value);
  if (entries.length === 1 && typeof value.$saved === 'string') return lookUp(value.$saved, saved) as T;
  return Object.fromEntries(entries.map(([name, field]) => [name, withSaved(field, saved)])) as T;
}

const MOST_REPEATS = 1000;

export interface Played {
  readonly unmet: readonly Unmet[];
  /** What `save` keeps. */
  readonly value?: unknown;
}

export function callOf(world: World, step: CallStep): ReturnType<World['call']> {
  const { actor = SYSTEM, input } = step;
  return world.call(
    'query' in step ? 'query' : 'command',
    calledType(step),
    input ?? {},
    actor,
    step.tenant as string | undefined,
  );
}

/** Says how the actor came to be a member or not, where a step and the runtime disagree about `forbidden`. */
function noteOnMembers(
  { registry: { tenancy }, assumed }: World,
  { actor }: CallStep,
  tenant: string | undefined,
): Unmet[] {
  if (!tenancy || !('members' in tenancy) || tenant === undefined || !isObject(actor)) return [];
  const [id, { members }] = [String(actor.id), tenancy];
  return [
    problem(
      assumed.has(tenant, id)
        ? `${id} was taken for a member of ${tenant}, with the roles that the step lists, as the scenario had written no record of ${members}. Once it has, the records decide.`
        : `The scenario has written to ${members}, so the record ${members}/${id} in ${tenant} decides whether ${id} is a member, and with which roles.`,
    ),
  ];
}

async function playCall(world: World, step: CallStep): Promise<Played> {
  const [outcome, handled] = await callOf(world, step);
  const played = judgeCall(step, outcome, handled);
  const isForbidden = !outcome.ok && outcome.code === 'forbidden';
  if (isForbidden === ((step.expect as Expect | undefined)?.rejects === 'forbidden')) return played;
  return { unmet: [...played.unmet, ...noteOnMembers(world, step, handled.entry.tenant)] };
}

function judgeCall(step: CallStep, outcome: Outcome, { decision, finding }: HandledMessage): Played {
  const expect = (step.expect ?? {}) as Expect;
  if (outcome.ok) {
    const { records = [], messages = [] } = decision?.accepted ? decision.effects : {};
    const { result } = outcome;
    return { unmet: unmet(expect, { accepted: true, records, messages, result }), value: result };
  }
  const { code, params, reason } = outcome;
  if (finding && code !== expect.rejects) throw finding;
  // The decision's params are not redacted, so they compare as they do in an example.
  const observed: Observed =
    decision?.accepted === false
      ? decision
      : { accepted: false, code, params, reason: code in RUNTIME_CODES ? reason.replace(`${code}: `, '') : undefined };
  return { unmet: unmet(expect, observed) };
}

function playRecord({ ledger, tenant: usual, usedTenants }: World, step: RecordStep): Played {
  const { record, expect, tenant = usual } = step;
  const [collection, key] = typeof record === 'string' ? record.split(/\/(.*)/s) : record;
  const isUnused = step.tenant === undefined && usedTenants.size > 0 && !usedTenants.has(usual);
  if (isUnused && ledger.isPerTenant(collection as string)) {
    throw new Unplayable(
      `this step names no tenant, so it looks in ${usual}, which no step has used. Give it or the scenario a \`tenant\`; those in use are: ${listed([...usedTenants])}`,
    );
  }
  const name = `${collection}/${key}${ledger.isPerTenant(collection as string) ? ` in ${tenant}` : ''}`;
  const records = ledger.recordsOf(collection as string, String(tenant));
  const value = plain(records?.get(String(key)) ?? null);
  if (value === null && expect !== null) {
    const keys = [...(records?.keys() ?? [])];
    const others = keys.length > 0 ? `the keys of ${collection} are: ${listed(keys)}` : `${collection} is empty`;
    throw new Unplayable(`there is no record ${name}; ${others}`);
  }
  return { unmet: expect === undefined ? [] : unmetValue('record', expect, value, `the record ${name}`), value };
}

/** The oldest pending task that matches the step's type, input and tenant. */
export function taskOf({ ledger }: World, { task, input = {}, tenant }: TaskStep): PendingTask | undefined {
  return [...ledger.tasks.values()].find(
    ({ message }) =>
      message.type === task &&
      (tenant === undefined || (message.tenant ?? tenant) === tenant) &&
      mismatches(input ?? {}, message.payload).length === 0,
  );
}

/**
 * With `repeat`, gives the step's answer again for as long as such a task is pending. Several such steps in a row are
 * repeated together, since their tasks may lead to each other.
 */
export async function repeatTask(world: World, step: TaskStep): Promise<void> {
  if (!step.repeat) return;
  world.repeated.unshift(step);
  for (let count = 0; ; count++) {
    await world.settle();
    const next = world.repeated.find((each) => taskOf(world, each));
    if (!next) return;
    if (count === MOST_REPEATS) throw neverSettles(`${next.task} is still pending after ${MOST_REPEATS} answers.`);
    await world.attempt(taskOf(world, next) as PendingTask, () => next);
  }
}

async function playTask(world: World, step: TaskStep): Promise<Played> {
  const task = taskOf(world, step);
  if (!task) {
    const pending = [...world.ledger.tasks.values()].map(
      ({ message }) => `${message.type} ${shown(message.payload)}${message.tenant ? ` for ${message.tenant}` : ''}`,
    );
    const wanted = step.input === undefined ? step.task : `${step.task} ${shown(step.input)}`;
    const others = pending.length > 0 ? `; pending are: ${listed(pending)}` : ', nor is any other';
    throw new Unplayable(`no task ${wanted} is pending${step.tenant ? ` for ${step.tenant}` : ''}${others}`);
  }
  const { input, state } = (step.expect ?? {}) as Fields;
  const value = plain(task.message.payload);
  const found = input === undefined ? [] : unmetValue('input', input, value, `the input of ${step.task}`);
  await world.attempt(task, (given) => {
    if (state !== undefined) found.push(...unmetValue('state', state, given.state, `the state of ${step.task}`));
    return step;
  });
  if (found.length === 0) await repeatTask(world, step);
  return { unmet: found, value };
}

/** False when there is nothing to deliver. */
export async function playDelivery(world: World, step: DeliveryStep): Promise<boolean> {
  if ('hold' in step) for (const party of partiesOf(step.hold)) world.held.add(party);
  else if ('release' in step) for (const party of partiesOf(step.release)) world.held.delete(party);
  else if (world.hasWaiting(step.deliver)) await world.deliver(step.deliver);
  else return false;
  return true;
}

/** Plays only the step. The caller delivers the messages that it causes. */
export async function playStep(world: World, step: Step): Promise<Played> {
  if (!('task' in step && step.repeat)) world.repeated.length = 0;
  if (isCallStep(step)) return playCall(world, step);
  if ('record' in step) return playRecord(world, step);
  if ('task' in step) return playTask(world, step);
  if ('advance' in step) await world.advance(step.advance);
  else if (!(await playDelivery(world, step))) throw new Unplayable('nothing is waiting to be delivered');
  return { unmet: [] };
}
